#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Averages along an axis that shrinks and interpolates along one that grows, so the result is the
// same whatever the input resolution. Returns `image` itself if it already has `size`.
cv::Mat3b ResizeImage(const cv::Mat3b& image, cv::Size size);

}  // namespace fathom
