#include "server/http/order.h"

#include <algorithm>

#include <absl/strings/str_split.h>

#include "common/option_values.h"
#include "proto/picture_types.h"
#include "server/http/form.h"

namespace fathom {
namespace {

// Options and calibrations are parsed on the thread that serves every connection.
constexpr size_t kMaxFieldBytes = 256 << 10;

// Adds the form's fields to the query, and leaves only the image in the body.
absl::Status UnpackForm(HttpRequest& http) {
  ASSIGN_OR_RETURN(const std::vector<FormField> fields, ParseForm(http.content_type, http.body));
  std::optional<std::string_view> image;
  for (const auto& [name, value, has_filename] : fields) {
    if (OptionName(name) != "image" && OptionName(name) != "file") {
      if (OptionName(name) != "hint" && OptionName(name) != "depth" &&
          value.size() > kMaxFieldBytes) {
        return absl::InvalidArgumentError(absl::StrCat(
            "the field ", Quoted(name), " is over the limit of ", kMaxFieldBytes >> 10, " KiB"));
      }
      // A browser sends a field that was left blank.
      if (!value.empty() || has_filename) http.query.emplace_back(name, value);
    } else if (std::exchange(image, value)) {
      return absl::InvalidArgumentError("the form has two images; send one in each request");
    }
  }
  if (!image) return absl::InvalidArgumentError("the form has no field named 'image'");
  const size_t start = image->data() - http.body.data();
  http.body.resize(start + image->size());
  http.body.erase(0, start);
  return absl::OkStatus();
}

void AddFormat(std::string_view format, Order& order) {
  if (std::ranges::count(order.formats, format) == 0) order.formats.push_back(format);
}

// Takes the options that are HTTP's own, and returns the others.
absl::StatusOr<NamedValues> TakeOwnOptions(HttpRequest& http, Order& order) {
  const std::vector<std::string_view> formats = FormatsAt(http.path);
  NamedValues others;
  for (auto& [name, text] : http.query) {
    if (OptionName(name) == "format") {
      for (const std::string_view word : absl::StrSplit(text, ',')) {
        ASSIGN_OR_RETURN(const int choice, About(name, ParseChoice(word, formats)));
        AddFormat(formats[choice], order);
      }
    } else if (OptionName(name) == "timeout") {
      ASSIGN_OR_RETURN(order.timeout_seconds, About(name, ParseNumber(text)));
      RETURN_IF_ERROR(CheckRange(name, *order.timeout_seconds, 0.001, 86'400));
    } else {
      others.emplace_back(std::move(name), std::move(text));
    }
  }
  if (order.formats.empty()) order.formats = {formats.front()};
  return others;
}

// Makes the request and the formats agree on which maps or picture are wanted.
absl::Status Reconcile(bool stereo, Order& order) {
  v1::EstimateDepthRequest& request = order.request;
  const auto wanted = [&](std::string_view format) {
    return std::ranges::count(order.formats, format) > 0;
  };
  if (stereo) {
    for (const PictureType& type : kPictureTypes) {
      if (!wanted(type.name)) continue;
      if (request.stereo().encoding() != v1::PICTURE_ENCODING_UNSPECIFIED)
        return absl::InvalidArgumentError("format: ask for one kind of picture, and not for both");
      request.mutable_stereo()->set_encoding(type.encoding);
    }
    request.mutable_stereo();
    return absl::OkStatus();
  }
  if (request.uncertainty()) AddFormat(kUncertaintyFormat, order);
  if (request.changed()) AddFormat(kChangedFormat, order);
  request.set_uncertainty(wanted(kUncertaintyFormat));
  request.set_changed(wanted(kChangedFormat));
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string_view> FormatsAt(std::string_view path) {
  std::vector<std::string_view> formats = OutputFormatNames();
  if (path == kStereoPath) {
    formats.clear();
    for (const PictureType& type : kPictureTypes) formats.push_back(type.name);
  }
  formats.push_back(kJsonFormat);
  return formats;
}

int OptionUsesAt(std::string_view path) {
  return kForRawPixels | (path == kStereoPath ? kForStereo : kForDepth);
}

absl::StatusOr<Order> ReadOrder(HttpRequest& http) {
  if (IsForm(http.content_type)) RETURN_IF_ERROR(UnpackForm(http));
  Order order;
  ASSIGN_OR_RETURN(const NamedValues options, TakeOwnOptions(http, order));
  v1::StreamSettings settings;
  settings.mutable_each_frame()->set_full_size(true);
  RETURN_IF_ERROR(SetOptions(options, OptionUsesAt(http.path), settings));
  v1::EstimateDepthRequest& request = order.request;
  request = std::move(*settings.mutable_each_frame());
  RETURN_IF_ERROR(Reconcile(http.path == kStereoPath, order));
  if (http.body.empty()) {
    return absl::InvalidArgumentError(
        "the request has no image; send it as the body, as with curl --data-binary @photo.jpg");
  }
  *(request.has_pixels() ? request.mutable_pixels()->mutable_data() : request.mutable_image()) =
      std::move(http.body);
  return order;
}

}  // namespace fathom
