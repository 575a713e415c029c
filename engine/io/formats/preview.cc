#include "engine/io/formats/preview.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "engine/io/formats/png_writer.h"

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

// Returns palette indices from 1 for far to 255 for near, and 0 for missing depth. The bit pattern
// of a positive float grows with its value, so it can index a lookup table, which saves a logarithm
// per pixel.
cv::Mat1b Levels(const cv::Mat1f& depth_m, ViewRange range) {
  constexpr int kTableBits = 12;
  const float steps = 254 / std::max(std::log(range.far_m / range.near_m), 0.01f);
  const auto nearest = std::bit_cast<uint32_t>(range.near_m);
  const auto farthest = std::bit_cast<uint32_t>(range.far_m);
  const int shift = std::max<int>(std::bit_width(farthest - nearest), kTableBits) - kTableBits;
  std::vector<uint8_t> table(((farthest - nearest) >> shift) + 1);
  for (uint32_t i = 0; i < table.size(); ++i) {
    const auto depth = std::bit_cast<float>(nearest + (i << shift));
    table[i] = cv::saturate_cast<uint8_t>(1 + steps * std::log(range.far_m / depth));
  }
  cv::Mat1b levels(depth_m.size());
  for (int y = 0; y < levels.rows; ++y) {
    std::transform(
        depth_m[y], depth_m[y] + levels.cols, levels[y], [=, level = table.data()](float depth) {
          const auto bits = std::bit_cast<uint32_t>(depth);
          return bits == 0
                     ? 0
                     : level[(std::min(std::max(bits, nearest), farthest) - nearest) >> shift];
        });
  }
  return levels;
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
