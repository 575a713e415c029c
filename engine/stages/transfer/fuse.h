#pragma once

#include <span>

#include <opencv2/core.hpp>

#include "engine/stages/retrieve/neighbours.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {

// A guess that is too far can be wrong by any multiple of the truth, and one too near by at most
// all of it. So where evidence disagrees, log depth leans near, by this share of its variance.
inline constexpr float kNearLean = 0.25f;

// On kCoarseGrid, and without holes: what no neighbour measured is interpolated.
struct Fusion {
  cv::Mat1f log_depth;
  cv::Mat1f spread;  // The neighbours' standard deviation.
};

// Herrera's equation 10, in log depth: the weighted mean of the neighbours' maps, without aligning
// them.
Fusion Fuse(std::span<const CoarseDepth> depth_of_pair, std::span<const Neighbour> neighbours);

}  // namespace fathom
