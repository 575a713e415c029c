#pragma once

#include <span>

#include <opencv2/core.hpp>

#include "engine/retrieve/neighbours.h"
#include "engine/transfer/depth_maps.h"

namespace fathom {

// On kCoarseGrid, and without holes: what no neighbour measured is interpolated.
struct Fusion {
  cv::Mat1f log_depth;
  cv::Mat1f spread;  // The neighbours' standard deviation.
};

// Herrera's equation 10, in log depth: the weighted mean of the neighbours' maps, without aligning
// them.
Fusion Fuse(std::span<const CoarseDepth> depth_of_pair, std::span<const Neighbour> neighbours);

}  // namespace fathom
