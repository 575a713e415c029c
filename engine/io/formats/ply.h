// A depth map as a coloured point cloud.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"

namespace fathom {

inline constexpr double kDefaultFovDegrees = 63;  // Along the longer side.

// Returns a binary PLY file, with x right, y down and z ahead. It leaves out the pixels that hang
// between two surfaces. `depth_m`, `image` and the camera have one size. A camera without a focal
// length is given kDefaultFovDegrees. The header says so, and says whether the unit is `metric`.
std::string EncodePly(const cv::Mat1f& depth_m, const cv::Mat3b& image, Camera camera, bool metric);

}  // namespace fathom
