// Writes a depth map as a coloured point cloud. The writer is our own because a binary PLY file is
// only a text header before packed points.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"

namespace fathom {

// Returns a binary PLY file, with x right, y down and z ahead. Flying pixels, which hang between
// two surfaces at a depth edge, are left out, and so are a fisheye's rays beyond 85 degrees.
// `depth_m`, `image` and `camera` must have the same size. A camera without a focal length is given
// a usual one. The file's header records that assumption, and whether the unit is metres
// (`metric`).
std::string EncodePly(const cv::Mat1f& depth_m, const cv::Mat3b& image, Camera camera, bool metric);

}  // namespace fathom
