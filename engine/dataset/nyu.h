// Reads NYU Depth V2's labelled file. `images` is rows x columns x RGB x N, `depths` is rows x
// columns x N in metres, and `scenes` has N names. splits.mat lists the 1-based indices `trainNdxs`
// and `testNdxs`.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

inline constexpr std::string_view kNyuFile = "nyu_depth_v2_labeled.mat";

absl::StatusOr<cv::Mat3b> ReadNyuImage(const fs::path& file, int record);
absl::StatusOr<cv::Mat> ReadNyuDepth(const fs::path& file, int record);

}  // namespace fathom
