#include "engine/base/given_camera.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>

#include "engine/base/shapes.h"

namespace fathom {
namespace {

constexpr double kMaxPixels = 1e7;

absl::Status CheckAgainstSize(const Intrinsics& intrinsics, cv::Size size) {
  RETURN_IF_ERROR(CheckRange("the field of view from fx and fy, which are in pixels,",
                             FovDegrees(size.width, std::sqrt(intrinsics.fx * intrinsics.fy)),
                             kMinFovDegrees, kMaxFovDegrees));
  // A crop may leave the principal point outside the image, but not this far.
  RETURN_IF_ERROR(CheckRange("cx", intrinsics.cx, -4.0 * size.width, 5.0 * size.width));
  return CheckRange("cy", intrinsics.cy, -4.0 * size.height, 5.0 * size.height);
}

}  // namespace

absl::StatusOr<Distortion> MakeDistortion(LensModel model, std::span<const double> coefficients) {
  const bool fisheye = model == LensModel::kFisheye;
  Distortion::Coefficients kept{};
  const size_t used = fisheye ? 4 : kept.size();
  const size_t count = coefficients.size();
  if (count > 0 && count < 4) {
    return absl::InvalidArgumentError(
        absl::StrCat("there are ", count, " distortion coefficients, and a lens needs at least 4"));
  }
  for (size_t i = 0; i < count; ++i) {
    RETURN_IF_ERROR(CheckRange("a distortion coefficient", coefficients[i], -1e6, 1e6));
    if (i < used) {
      kept[i] = coefficients[i];
    } else if (coefficients[i] != 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("there are ", count, " distortion coefficients, but ",
                       fisheye ? "a fisheye has 4"
                               : "those after the eighth (thin prism and tilt) are not supported"));
    }
  }
  return Distortion(model, kept);
}

absl::Status GivenCamera::Check() const {
  if (fov_degrees && calibration)
    return absl::InvalidArgumentError("both a field of view and a camera are given; give one");
  if (fov_degrees)
    return CheckRange("the field of view, in degrees,", *fov_degrees, kMinFovDegrees,
                      kMaxFovDegrees);
  if (!calibration) return absl::OkStatus();
  const auto& [intrinsics, size, distortion] = *calibration;
  RETURN_IF_ERROR(CheckRange("fx", intrinsics.fx, 1e-3, kMaxPixels));
  RETURN_IF_ERROR(CheckRange("fy", intrinsics.fy, 1e-3, kMaxPixels));
  RETURN_IF_ERROR(CheckRange("cx", intrinsics.cx, -kMaxPixels, kMaxPixels));
  RETURN_IF_ERROR(CheckRange("cy", intrinsics.cy, -kMaxPixels, kMaxPixels));
  RETURN_IF_ERROR(CheckRange("fx / fy", intrinsics.fx / intrinsics.fy, 0.1, 10));
  RETURN_IF_ERROR(MakeDistortion(distortion.model(), distortion.coefficients()).status());
  if (size == cv::Size()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckRange("the calibration's width", size.width, 1, kMaxPixels));
  RETURN_IF_ERROR(CheckRange("the calibration's height", size.height, 1, kMaxPixels));
  return CheckAgainstSize(intrinsics, size);
}

absl::Status GivenCamera::CheckFits(cv::Size image_size) const {
  if (!calibration) return absl::OkStatus();
  if (calibration->size.empty()) return CheckAgainstSize(calibration->intrinsics, image_size);
  return CheckSameShape("the calibration", calibration->size, image_size, /*tolerance=*/0.01);
}

Camera GivenCamera::Or(const Camera& own) const {
  if (fov_degrees) return Camera::FromFov(own.size, *fov_degrees);
  if (!calibration) return own;
  const auto& [intrinsics, size, distortion] = *calibration;
  Camera camera = Camera::FromIntrinsics(size.empty() ? own.size : size, intrinsics);
  camera.size = own.size;  // A camera's lengths do not depend on its resolution.
  camera.distortion = distortion;
  return camera;
}

}  // namespace fathom
