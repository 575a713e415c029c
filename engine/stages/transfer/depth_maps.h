// Depth maps with holes. In memory, depth is the natural logarithm of metres, and NaN is a hole.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include <opencv2/core.hpp>

#include "engine/base/grids.h"

namespace fathom {

inline constexpr float kHole = std::numeric_limits<float>::quiet_NaN();

// Resamples `metres`, where 0 is a hole, to log depth at `size`. Each cell takes the surface at the
// median of its measured pixels, so no depth is invented between an object and its background.
cv::Mat1f ResampleMeasured(const cv::Mat1f& metres, cv::Size size);

// Converts log depth to metres, with 0 for a hole.
cv::Mat1f ToMetres(const cv::Mat1f& log_depth);

// Returns the mean of the measured pixels in each cell. `cells` must divide the map's size.
cv::Mat1f PoolMeasured(const cv::Mat1f& log_depth, cv::Size cells);

// Stores one byte per pixel across the map's own range. A map from 1 to 12 m has steps of 1%.
struct PackedDepth {
  float nearest;
  float step;
  std::array<uint8_t, kViewGrid.cells()> levels;  // 0 is a hole.

  float LogDepth(int level) const { return level == 0 ? kHole : nearest + step * (level - 1); }
};

PackedDepth Pack(const cv::Mat1f& log_depth);
cv::Mat1f Unpack(const PackedDepth& packed);

// Stores log depth in fixed point on kCoarseGrid, for fusion.
struct CoarseDepth {
  static constexpr int16_t kMissing = std::numeric_limits<int16_t>::min();
  static constexpr float kStep = 1.0f / 2048;

  float mean;  // The mean of the measured log depth.
  std::array<int16_t, kCoarseGrid.cells()> levels;
};

CoarseDepth PackCoarse(const cv::Mat1f& log_depth);
cv::Mat1f Unpack(const CoarseDepth& coarse);

// Returns a map without holes from `weighted` (value times weight) and `weights`, by push-pull
// interpolation. A pixel with weight 1 or more keeps its value; others blend with their
// surroundings.
cv::Mat1f FillHoles(const cv::Mat1f& weighted, const cv::Mat1f& weights);

// Fills the holes of a map that marks them with NaN.
cv::Mat1f FillHoles(const cv::Mat1f& log_depth);

}  // namespace fathom
