// A depth map as a coloured point cloud.
#pragma once

#include <optional>
#include <string>

#include <opencv2/core.hpp>

#include "engine/decode/lens.h"

namespace fathom {

inline constexpr double kDefaultFovDegrees = 63;  // Along the longer side.

// What a point cloud's header may say of its points.
struct PlyClaims {
  bool metric = false;
  bool known_lens = false;
};

// From the field of view across the image if it is given, else from EXIF, else from
// kDefaultFovDegrees. The axis meets the image's centre.
Intrinsics IntrinsicsOf(const Image& image, std::optional<double> fov_degrees);

// Binary PLY, with x right, y down and z ahead. Pixels that hang between two surfaces are left out.
// `depth_m` has the size of `image`.
std::string EncodePly(const cv::Mat1f& depth_m, const cv::Mat3b& image, const Intrinsics& camera,
                      PlyClaims claims);

}  // namespace fathom
