// Reads Make3D (Saxena, Sun and Ng, 2009), which pairs img-NAME.jpg with depth_sph_corr-NAME.mat or
// depth-NAME.mat.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

// Returns depth in metres. `Position3DGrid` holds four values per ray: up, right, forward and
// range. Depth is the forward value, not the range, and the grid may be transposed. A file's
// `depthMap` is returned unchanged.
absl::StatusOr<cv::Mat> ReadMake3dDepth(const fs::path& file);

}  // namespace fathom
