#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// Each pixel's 3x3 local binary pattern: bit i is set where the i-th neighbour, clockwise from the
// top left, is brighter. Borders repeat the edge pixel. The width is a multiple of 64.
cv::Mat1b BinaryPatterns(const cv::Mat1b& grey);

// A bin for each of the 58 patterns with at most two changes around the ring, and one for the rest.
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
