// Depth maps with holes. In memory, depth is the natural logarithm of metres, and NaN is a hole.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include <opencv2/core.hpp>

#include "engine/base/grids.h"

namespace fathom {

inline constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

// Log depth at `size` from `metres`, where 0 is a hole. Each cell takes the surface at the median
// of its measured pixels, so no depth is invented between an object and its background.
cv::Mat1f ResampleMeasured(const cv::Mat1f& metres, cv::Size size);

// With 0 for a hole.
cv::Mat1f ToMetres(const cv::Mat1f& log_depth);

// The mean of the measured pixels in each cell. `cells` divides the size.
cv::Mat1f PoolMeasured(const cv::Mat1f& log_depth, cv::Size cells);

// One byte a pixel across the map's own range: steps of 1% for a map that spans 1 to 12 m.
struct PackedDepth {
  float nearest;
  float step;
  std::array<uint8_t, kViewGrid.cells()> levels;  // 0 is a hole.

  float LogDepth(int level) const { return level == 0 ? kHole : nearest + step * (level - 1); }
};

PackedDepth Pack(const cv::Mat1f& log_depth);
cv::Mat1f Unpack(const PackedDepth& packed);

// Fixed point, for fusion.
struct CoarseDepth {
  static constexpr int16_t kMissing = std::numeric_limits<int16_t>::min();
  static constexpr float kStep = 1.0f / 2048;

  float mean;  // Of the measured log depth.
  std::array<int16_t, kCoarseGrid.cells()> levels;
};

CoarseDepth PackCoarse(const cv::Mat1f& log_depth);
cv::Mat1f Unpack(const CoarseDepth& coarse);

// A complete map from `weighted` (value times weight) and `weights`, by push-pull interpolation. A
// weight of 1 or more keeps its value, and a smaller one leans on its surroundings.
cv::Mat1f FillHoles(const cv::Mat1f& weighted, const cv::Mat1f& weights);

// The same for a map whose holes are NaN.
cv::Mat1f FillHoles(const cv::Mat1f& log_depth);

}  // namespace fathom
