// Aligns a relative depth map (the `shape`) to metric evidence. Every source of metric scale
// provides the same input: log depths at some pixels, with a weight for each.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Both planes must have the size of the relative depth map.
struct Evidence {
  cv::Mat1f log_depth;  // Ignored where the weight is 0.
  cv::Mat1f weight;     // From 0 to 1.
};

struct Alignment {
  cv::Mat1f log_depth;
  // The support, from 0 to 1, is near 1 beside evidence on the same surface and falls with distance
  // from the evidence.
  cv::Mat1f support;
};

// Adds to `shape`, a log-depth map, a correction that is smooth within a surface and may jump at
// depth edges. Evidence that disagrees with nearby evidence is down-weighted. Without any evidence,
// `shape` is returned unchanged.
Alignment Align(const cv::Mat1f& shape, const Evidence& evidence);

}  // namespace fathom
