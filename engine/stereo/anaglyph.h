#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Mixes two views for red-cyan glasses (red on the left) with the least-squares projection of
// Dubois (2009), applied in linear light. All three images are sRGB and have the same size. `out`
// may alias either input.
void MixAnaglyph(const cv::Mat3b& left, const cv::Mat3b& right, cv::Mat3b out);

}  // namespace fathom
