#include "engine/base/shapes.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>

namespace fathom {

absl::Status CheckSameShape(std::string_view subject, cv::Size size, cv::Size image_size,
                            double tolerance) {
  const double rounding =
      0.5 / std::min({size.width, size.height, image_size.width, image_size.height});
  const auto matches = [&](double aspect) {
    return std::abs(std::log(aspect / image_size.aspectRatio())) <= tolerance + rounding;
  };
  if (matches(size.aspectRatio())) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is %dx%d and the upright image is %dx%d, so %s", subject, size.width, size.height,
      image_size.width, image_size.height,
      matches(1 / size.aspectRatio())
          ? "one of them is rotated by 90 degrees, perhaps by the image's EXIF orientation"
          : "they have different shapes; another resolution is scaled, but a crop can't be"));
}

}  // namespace fathom
