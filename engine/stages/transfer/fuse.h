#pragma once

#include <span>

#include <opencv2/core.hpp>

#include "engine/stages/retrieve/neighbours.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {

// Relative error is unbounded for an estimate that is too far, but at most 1 for one that is too
// near. So where evidence disagrees, log depth is biased nearer by this fraction of its variance.
inline constexpr float kNearBias = 0.25f;

// Holds the fused depth on kCoarseGrid. Cells that no neighbour measured are interpolated.
struct Fusion {
  cv::Mat1f log_depth;
  cv::Mat1f spread;  // The neighbours' standard deviation.
};

// Returns the weighted mean of the neighbours' log-depth maps, without aligning them (Herrera's
// equation 10).
Fusion Fuse(std::span<const CoarseDepth> depth_of_pair, std::span<const Neighbour> neighbours);

}  // namespace fathom
