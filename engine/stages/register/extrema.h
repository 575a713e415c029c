#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

// Pixels this near the border are not searched.
inline constexpr int kExtremumMargin = 5;

// Returns, in row-major order, the pixels of `at` that are above or below all 26 neighbours in the
// three planes and exceed `least` in magnitude. The planes must be at least 32 pixels wide.
std::vector<cv::Point> FindExtrema(const cv::Mat1f& below, const cv::Mat1f& at,
                                   const cv::Mat1f& above, float least);

}  // namespace fathom
