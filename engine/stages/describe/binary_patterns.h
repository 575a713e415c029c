#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// Returns each pixel's 3x3 local binary pattern (LBP): bit i is set if the i-th neighbour,
// clockwise from the top left, is brighter. Borders repeat the edge pixel. The width must be a
// multiple of 64.
cv::Mat1b BinaryPatterns(const cv::Mat1b& grey);

// Each of the 58 uniform patterns, which have at most two transitions around the ring, has a bin.
// All other patterns share the last bin.
inline constexpr int kUniformBins = 59;
inline constexpr std::array<uint8_t, 256> kUniformBin = [] {
  std::array<uint8_t, 256> bins{};
  uint8_t next = 0;
  for (int code = 0; code < 256; ++code) {
    const uint8_t changes = code ^ std::rotr(static_cast<uint8_t>(code), 1);
    bins[code] = std::popcount(changes) <= 2 ? next++ : kUniformBins - 1;
  }
  return bins;
}();

}  // namespace fathom
