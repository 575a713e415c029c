#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// The depth range that a preview's colour scale or a stereo pair's disparity range covers.
struct ViewRange {
  float near_m;
  float far_m;
};

// Returns the range from the 1st to the 99th percentile of a subsample of the map. Pixels with a
// depth of 0 are missing, and are ignored.
ViewRange RangeOf(const cv::Mat1f& depth_m);

// Returns the least and the greatest depth of a map that has no missing pixels.
ViewRange FullRangeOf(const cv::Mat1f& depth_m);

}  // namespace fathom
