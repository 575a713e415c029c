// Converts cameras between the engine and the API.
#pragma once

#include "engine/base/given_camera.h"
#include "proto/conversions.h"

namespace fathom {

inline v1::Camera ToProto(const CameraCalibration& calibration) {
  const auto& [intrinsics, size, distortion] = calibration;
  v1::Camera camera;
  camera.set_fx(intrinsics.fx);
  camera.set_fy(intrinsics.fy);
  camera.set_cx(intrinsics.cx);
  camera.set_cy(intrinsics.cy);
  camera.set_width(size.width);
  camera.set_height(size.height);
  if (distortion.none()) return camera;
  camera.set_lens_model(kApiLensModels.ToProto(distortion.model()));
  camera.mutable_distortion()->Assign(distortion.coefficients().begin(),
                                      distortion.coefficients().end());
  return camera;
}

inline absl::StatusOr<CameraCalibration> FromProto(const v1::Camera& camera) {
  const LensModel model =
      kApiLensModels.FromProto(camera.lens_model()).value_or(LensModel::kBrownConrady);
  ASSIGN_OR_RETURN(const Distortion distortion, MakeDistortion(model, camera.distortion()));
  return CameraCalibration{{camera.fx(), camera.fy(), camera.cx(), camera.cy()},
                           {camera.width(), camera.height()},
                           distortion};
}

// The next two functions take any message that has the fields `fov_degrees` and `camera`.

template <class Message>
void WriteCamera(const GivenCamera& given, Message& message) {
  message.set_fov_degrees(given.fov_degrees.value_or(0));
  message.clear_camera();
  if (given.calibration) *message.mutable_camera() = ToProto(*given.calibration);
}

// The result has yet to pass GivenCamera::Check().
template <class Message>
absl::StatusOr<GivenCamera> ReadCamera(const Message& message) {
  GivenCamera given;
  if (message.fov_degrees() != 0) given.fov_degrees = message.fov_degrees();
  if (message.has_camera()) {
    ASSIGN_OR_RETURN(given.calibration, FromProto(message.camera()));
  }
  return given;
}

}  // namespace fathom
