#include "engine/io/formats/encode.h"
#include "engine/io/formats/mark.h"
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

absl::StatusOr<std::string> EncodePng16(const cv::Mat1f& depth_m, double units_per_metre) {
  constexpr double kLargest = 65534;  // 0 and 65535 mean no measurement.
  const auto [nearest, farthest] = FullRangeOf(depth_m);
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

std::string EncodeGrey(const cv::Mat1f& depth_m, ViewRange range, int bits) {
  const double black = 1.0 / range.far_m;
  // A flat map has no range, and its rounding errors must not be stretched into a pattern.
  const double gain = ((1 << bits) - 1) / std::max(1.0 / range.near_m - black, 0.01 * black);
  cv::Mat grey(depth_m.size(), bits == 8 ? CV_8U : CV_16U);
  cv::Mat1f inverse;
  for (int y = 0; y < grey.rows; ++y) {
    cv::divide(1, depth_m.row(y), inverse);
    inverse.convertTo(grey.row(y), grey.type(), gain, -gain * black);
  }
  return MarkAsGrey(EncodePng(grey));
}

}  // namespace fathom
