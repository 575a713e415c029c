#include "engine/io/formats/encode.h"
#include "engine/io/formats/png_writer.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

namespace fathom {

absl::StatusOr<std::string> EncodeImage(const std::string& extension, const cv::Mat& image,
                                        const std::vector<int>& options) {
  if (extension == ".png") return EncodePng(image);
  return CatchAs(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<std::string> {
    std::vector<uint8_t> bytes;
    if (!cv::imencode(extension, image, bytes, options)) {
      return absl::InternalError(absl::StrFormat("could not encode %dx%d pixels as a %s file",
                                                 image.cols, image.rows, extension));
    }
    return std::string(bytes.begin(), bytes.end());
  });
}

absl::StatusOr<std::string> EncodeStereo(const std::string& extension, const cv::Mat3b& picture) {
  return EncodeImage(extension, picture,
                     {cv::IMWRITE_JPEG_SAMPLING_FACTOR, cv::IMWRITE_JPEG_SAMPLING_FACTOR_444});
}

absl::StatusOr<std::string> EncodePng16(const cv::Mat1f& depth_m, double units_per_metre) {
  constexpr double kLargest = 65534;  // 0 and 65535 mean no measurement.
  double nearest = 0;
  double farthest = 0;
  cv::minMaxLoc(depth_m, &nearest, &farthest);
  if (nearest * units_per_metre < 1 || farthest * units_per_metre > kLargest) {
    return absl::OutOfRangeError(absl::StrFormat(
        "depths of %.4g to %.4g m do not fit a 16-bit PNG at %g units a metre; use a float format "
        "(npy, exr), or a --depth-scale (png16_units_per_metre) from %g to %g",
        nearest, farthest, units_per_metre, std::ceil(1 / nearest),
        std::floor(kLargest / farthest)));
  }
  cv::Mat1w units;
  depth_m.convertTo(units, CV_16U, units_per_metre);
  return EncodePng(units);
}

}  // namespace fathom
