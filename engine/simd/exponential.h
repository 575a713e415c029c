#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Returns e to the power of each value, which must be finite. It is five times as fast as cv::exp.
cv::Mat1f Exponential(const cv::Mat1f& plane);

}  // namespace fathom
