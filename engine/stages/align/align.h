// Gives metres to a shape. Every source of metres hands over the same thing: log depths at some
// pixels, and how far to trust each.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Both planes have the size of the shape.
struct Evidence {
  cv::Mat1f log_depth;  // Not read where the weight is 0.
  cv::Mat1f weight;     // From 0 to 1.
};

struct Alignment {
  cv::Mat1f log_depth;
  // From 0 to 1: near 1 beside evidence on the same surface, and falling with the distance from it.
  cv::Mat1f support;
};

// Adds to `shape`, a map of log depth, a correction that is smooth within a surface and free across
// outlines. Evidence that disagrees with the evidence around it counts little. Without any, the
// shape comes back as it is.
Alignment Align(const cv::Mat1f& shape, const Evidence& evidence);

}  // namespace fathom
