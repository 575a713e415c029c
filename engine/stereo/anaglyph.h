#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// For red-cyan glasses, red on the left: the least-squares projection of Dubois (2009), applied in
// linear light. All three are sRGB and of one size, and `out` may be either eye.
void MixAnaglyph(const cv::Mat3b& left, const cv::Mat3b& right, cv::Mat3b out);

}  // namespace fathom
