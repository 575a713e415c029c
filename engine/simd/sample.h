#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// `plane` at the points (x, y), bilinearly, into `out`. Points outside take the nearest edge.
// All four are continuous, and there are at least 16 points.
void SampleBilinear(const cv::Mat1f& plane, const cv::Mat1f& x, const cv::Mat1f& y, cv::Mat1f& out);

}  // namespace fathom
