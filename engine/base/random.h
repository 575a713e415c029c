#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// Small consecutive seeds would start a plain cv::RNG on nearly equal draws.
inline cv::RNG SeededRandom(uint64_t seed) {
  cv::RNG random((seed + 1) * 0x9E3779B97F4A7C15);
  random.next();
  return random;
}

}  // namespace fathom
