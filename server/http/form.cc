#include "server/http/form.h"

#include <cstring>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <boost/beast/http/rfc7230.hpp>

namespace fathom {
namespace {

// Returns the value of a parameter, as of `name` in `form-data; name="image"`, or else nothing.
std::string ParameterOf(std::string_view header, std::string_view name) {
  const std::string_view parameters = header.substr(std::min(header.find(';'), header.size()));
  for (const auto& [key, value] : boost::beast::http::param_list(parameters)) {
    if (absl::EqualsIgnoreCase(key, name)) return value;
  }
  return "";
}

// Unlike string_view's own search, memmem() takes linear time on any input.
size_t Find(std::string_view text, std::string_view wanted) {
  const void* found = memmem(text.data(), text.size(), wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

// `part` begins with the rest of its boundary's line.
absl::StatusOr<FormField> ParseField(std::string_view part) {
  constexpr size_t kMaxHeaderBytes = 8192;
  const size_t end = Find(part.substr(0, kMaxHeaderBytes), "\r\n\r\n");
  if (end != std::string_view::npos) {
    for (const std::string_view line : absl::StrSplit(part.substr(0, end), "\r\n")) {
      if (!absl::StartsWithIgnoreCase(line, "Content-Disposition:")) continue;
      std::string name = ParameterOf(line, "name");
      if (!name.empty())
        return FormField{std::move(name), part.substr(end + 4),
                         !ParameterOf(line, "filename").empty()};
    }
  }
  return absl::InvalidArgumentError("a field of the form has no name");
}

}  // namespace

bool IsForm(std::string_view content_type) {
  return absl::StartsWithIgnoreCase(content_type, "multipart/form-data") &&
         !ParameterOf(content_type, "boundary").empty();
}

absl::StatusOr<std::vector<FormField>> ParseForm(std::string_view content_type,
                                                 std::string_view body) {
  const std::string delimiter = "\r\n--" + ParameterOf(content_type, "boundary");
  // The first boundary needs no line break before it.
  const std::string_view first = std::string_view(delimiter).substr(2);
  const size_t start = Find(body, first);
  if (start == std::string_view::npos)
    return absl::InvalidArgumentError("the form lacks the boundary that its Content-Type names");
  body.remove_prefix(start + first.size());
  std::vector<FormField> fields;
  while (!body.starts_with("--")) {
    if (fields.size() == kMaxFormFields) {
      return absl::InvalidArgumentError(absl::StrCat("the form has over ", kMaxFormFields,
                                                     " fields; send many points as a hint"));
    }
    const size_t end = Find(body, delimiter);
    if (end == std::string_view::npos) return absl::InvalidArgumentError("the form is cut short");
    ASSIGN_OR_RETURN(fields.emplace_back(), ParseField(body.substr(0, end)));
    body.remove_prefix(end + delimiter.size());
  }
  return fields;
}

}  // namespace fathom
