// Encodes depth maps and images as files. Depth must be in metres, finite and positive.
#pragma once

#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "engine/base/view_range.h"

namespace fathom {

inline constexpr double kMillimetresPerMetre = 1000;

// Encodes depth as a 16-bit PNG with values from 1 to 65534. If a depth does not fit, returns
// OUT_OF_RANGE and suggests scales that would work.
absl::StatusOr<std::string> EncodePng16(const cv::Mat1f& depth_m, double units_per_metre);

// Encodes inverse depth as a grey PNG of 8 or 16 bits. The range's near end is white, and its far
// end is black.
std::string EncodeGrey(const cv::Mat1f& depth_m, ViewRange range, int bits);

// Encodes BGR or grey pixels in the format that `extension` names. `options` are cv::imencode()'s.
absl::StatusOr<std::string> EncodeImage(const std::string& extension, const cv::Mat& image,
                                        const std::vector<int>& options = {});

}  // namespace fathom
