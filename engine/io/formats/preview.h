// Colour-maps depth on a logarithmic scale: near is red, far is blue, and missing depth is black.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "engine/base/view_range.h"

namespace fathom {

cv::Mat3b Colourise(const cv::Mat1f& depth_m, ViewRange range);

// Encodes the colour-mapped depth as a PNG with a palette.
std::string EncodePreview(const cv::Mat1f& depth_m, ViewRange range);

}  // namespace fathom
