#include "engine/io/formats/preview.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "engine/io/formats/png_writer.h"
#include "engine/simd/exponential.h"

namespace fathom {
namespace {

const cv::Mat3b& Palette() {
  static const cv::Mat3b kPalette = [] {
    cv::Mat1b levels(1, 256);
    std::iota(levels[0], levels[0] + 256, 0);
    cv::Mat3b colours;
    cv::applyColorMap(levels, colours, cv::COLORMAP_TURBO);
    colours(0) = {};
    return colours;
  }();
  return kPalette;
}

// Returns palette indices from 1 for far to 255 for near, and 0 for missing depth.
cv::Mat1b Levels(const cv::Mat1f& depth_m, ViewRange range) {
  const float steps = 254 / std::max(std::log(range.far_m / range.near_m), 0.01f);
  return LogLevels(depth_m, range.near_m, range.far_m, steps);
}

}  // namespace

cv::Mat3b Colourise(const cv::Mat1f& depth_m, ViewRange range) {
  cv::Mat3b colours;
  cv::applyColorMap(Levels(depth_m, range), colours, Palette().reshape(3, 256));
  return colours;
}

std::string EncodePreview(const cv::Mat1f& depth_m, ViewRange range) {
  return EncodePng(Levels(depth_m, range), Palette());
}

}  // namespace fathom
