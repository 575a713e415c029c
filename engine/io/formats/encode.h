// Depth maps as files. Each takes metres, finite and positive.
#pragma once

#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline constexpr double kMillimetresPerMetre = 1000;

// From 1 to 65534 units. A depth that does not fit is OUT_OF_RANGE, naming a scale that would.
absl::StatusOr<std::string> EncodePng16(const cv::Mat1f& depth_m, double units_per_metre);

// Encodes BGR or grey pixels in the format that `extension` names. `options` are cv::imencode()'s.
absl::StatusOr<std::string> EncodeImage(const std::string& extension, const cv::Mat& image,
                                        const std::vector<int>& options = {});

// The same for a stereo picture. An anaglyph needs its colours at full resolution.
absl::StatusOr<std::string> EncodeStereo(const std::string& extension, const cv::Mat3b& picture);

}  // namespace fathom
