#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// The depths at the two ends of a colour scale, or of the parallax between two eyes.
struct ViewRange {
  float near_m;
  float far_m;
};

// All but the nearest and farthest 1% of the map; 0 counts as no depth.
ViewRange RangeOf(const cv::Mat1f& depth_m);

}  // namespace fathom
