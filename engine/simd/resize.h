#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Averages where an axis shrinks and interpolates where it grows, so that a picture comes out
// the same whatever size it arrived at. Returns `image` itself if it has `size`.
cv::Mat3b ResizeImage(const cv::Mat3b& image, cv::Size size);

}  // namespace fathom
