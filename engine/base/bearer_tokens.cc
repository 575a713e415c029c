#include "engine/base/bearer_tokens.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace fathom {

absl::StatusOr<std::vector<std::string>> ParseTokens(std::string_view text) {
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  std::vector<std::string> tokens;
  for (const std::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    if (!std::ranges::all_of(tokens.emplace_back(absl::StripAsciiWhitespace(line)),
                             absl::ascii_isgraph)) {
      return absl::InvalidArgumentError(
          "a token must be ASCII text without spaces, alone on its line");
    }
  }
  if (tokens.empty()) return absl::InvalidArgumentError("it holds no token");
  return tokens;
}

absl::StatusOr<std::vector<std::string>> ReadTokens(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, 1 << 20));
  return About(file.string(), ParseTokens(text));
}

}  // namespace fathom
