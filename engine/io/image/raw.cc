#include "engine/io/image/raw.h"

#include <array>

#include <absl/strings/str_format.h>
#include <opencv2/imgproc.hpp>

#include "engine/io/image/header.h"

namespace fathom {

absl::StatusOr<Image> ImageOf(const RawPixels& raw, int64_t max_pixels) {
  struct Conversion {
    int channels;
    int code;
  };
  constexpr auto kToBgr = std::to_array<Conversion>({{3, cv::COLOR_RGB2BGR},
                                                     {3, -1},
                                                     {4, cv::COLOR_RGBA2BGRA},
                                                     {4, -1},
                                                     {1, cv::COLOR_GRAY2BGR}});
  const auto [channels, code] = kToBgr[static_cast<int>(raw.format)];
  if (raw.width <= 0 || raw.height <= 0) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the pixels' size is %dx%d, and must be positive", raw.width, raw.height));
  }
  RETURN_IF_ERROR(CheckPixelCount(raw.width, raw.height, max_pixels));
  const int64_t filled = int64_t{raw.width} * channels;
  const int64_t step = raw.row_bytes == 0 ? filled : raw.row_bytes;
  if (step < filled) {
    return absl::InvalidArgumentError(
        absl::StrCat("row_bytes is ", step, ", and a row's pixels take ", filled));
  }
  const double whole = static_cast<double>(step) * raw.height;
  // The last row need not be padded.
  if (raw.data.size() > whole || raw.data.size() < whole - (step - filled)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the pixels are %d bytes, and %d rows of %d bytes are %.0f",
                        raw.data.size(), raw.height, step, whole));
  }
  const cv::Mat given(raw.height, raw.width, CV_8UC(channels), const_cast<char*>(raw.data.data()),
                      step);
  cv::Mat bgr = code < 0 ? given : cv::Mat();
  if (code >= 0) cv::cvtColor(given, bgr, code);
  return RasterToImage(channels == 4 ? WithAlphaOrPadding(bgr) : Raster{bgr});
}

}  // namespace fathom
