// Depth in colours: near is red and far is blue, on a logarithmic scale. No depth is black.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "engine/base/view_range.h"

namespace fathom {

cv::Mat3b Colourise(const cv::Mat1f& depth_m, ViewRange range);

// As a PNG with a palette.
std::string EncodePreview(const cv::Mat1f& depth_m, ViewRange range);

}  // namespace fathom
