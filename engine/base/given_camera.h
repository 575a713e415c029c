// What a user says of the camera, before any image's size is known.
#pragma once

#include <optional>
#include <span>

#include "engine/base/camera.h"
#include "engine/base/status.h"

namespace fathom {

struct CameraCalibration {
  Intrinsics intrinsics{};
  // The intrinsics are in pixels of this size, and are scaled to any image of the same shape. If
  // the size is empty, they are in each image's own pixels.
  cv::Size size;
  Distortion distortion;
};

// Takes coefficients as OpenCV lists them: four for a fisheye, and otherwise 0, 4, 5 or 8. Further
// ones, which are for a thin prism or a tilted sensor, must be zero.
absl::StatusOr<Distortion> MakeDistortion(LensModel model, std::span<const double> coefficients);

// At most one member may be set. It overrules an image's EXIF.
struct GivenCamera {
  std::optional<double> fov_degrees;  // It spans the upright image's width.
  std::optional<CameraCalibration> calibration;

  bool empty() const { return !fov_degrees && !calibration; }

  // Checks all that can be checked without an image.
  absl::Status Check() const;
  // Checks that the camera can have taken an upright image of this size.
  absl::Status CheckFits(cv::Size image_size) const;

  // Returns the camera for the image that `own` describes, or `own` if nothing was given. The
  // image's size must have passed CheckFits().
  Camera Or(const Camera& own) const;
};

}  // namespace fathom
