#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// Returns a generator with a scrambled seed. Without scrambling, small consecutive seeds give
// cv::RNG nearly equal first values.
inline cv::RNG SeededRandom(uint64_t seed) {
  cv::RNG random((seed + 1) * 0x9E3779B97F4A7C15);
  random.next();
  return random;
}

}  // namespace fathom
