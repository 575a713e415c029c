// Make3D (Saxena, Sun and Ng, 2009): img-NAME.jpg, with depth_sph_corr-NAME.mat or depth-NAME.mat.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

// In metres. `Position3DGrid` holds each ray's up, right, ahead and range, with its rows and
// columns either way round; depth is the third of them, not the fourth. `depthMap` is taken as it
// is.
absl::StatusOr<cv::Mat> ReadMake3dDepth(const fs::path& file);

}  // namespace fathom
