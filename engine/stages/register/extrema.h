#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

// Pixels this near the border are not searched.
inline constexpr int kExtremumMargin = 5;

// The pixels of `at`, in reading order, that are above or below all 26 neighbours in the three
// planes, and further than `least` from zero. The planes are at least 32 wide.
std::vector<cv::Point> FindExtrema(const cv::Mat1f& below, const cv::Mat1f& at,
                                   const cv::Mat1f& above, float least);

}  // namespace fathom
