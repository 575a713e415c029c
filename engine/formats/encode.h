// Depth maps as files. Each takes metres, finite and positive.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline constexpr double kMillimetresPerMetre = 1000;

// From 1 to 65534 units. A depth that does not fit is OUT_OF_RANGE, naming a scale that would.
absl::StatusOr<std::string> EncodePng16(const cv::Mat1f& depth_m, double units_per_metre);

// One float channel, Y. OpenCV needs OPENCV_IO_ENABLE_OPENEXR=1 in the environment.
absl::StatusOr<std::string> EncodeExr(const cv::Mat1f& depth_m);

// The depths at the two ends of the colour scale.
struct ColourRange {
  float near_m;
  float far_m;
};

// All but the nearest and farthest 1% of the map; 0 counts as no depth.
ColourRange RangeOf(const cv::Mat1f& depth_m);

// Near is red and far is blue, on a logarithmic scale. No depth is black.
cv::Mat3b Colourise(const cv::Mat1f& depth_m, ColourRange range);

absl::StatusOr<std::string> EncodePreview(const cv::Mat1f& depth_m);

// In the format that `extension` names, as for cv::imencode.
absl::StatusOr<std::string> EncodeImage(const std::string& extension, const cv::Mat& image);

}  // namespace fathom
