// Takes whole planes to and from logarithms.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Returns e to the power of each value, which must be finite.
cv::Mat1f Exponential(const cv::Mat1f& plane);

// Returns 1 + steps * log(high / value), rounded, for each value clamped between `low` and `high`.
// A value of 0 gives 0.
cv::Mat1b LogLevels(const cv::Mat1f& plane, float low, float high, float steps);

}  // namespace fathom
