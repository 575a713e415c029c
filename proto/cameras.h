// Converts the camera of a message that has the fields `fov_degrees` and `camera`.
#pragma once

#include "engine/base/given_camera.h"
#include "proto/conversions.h"

namespace fathom {

template <class Message>
void WriteCamera(const GivenCamera& given, Message& message) {
  message.set_fov_degrees(given.fov_degrees.value_or(0));
  message.clear_camera();
  if (!given.calibration) return;
  const auto& [intrinsics, size, distortion] = *given.calibration;
  v1::Camera& camera = *message.mutable_camera();
  camera.set_fx(intrinsics.fx);
  camera.set_fy(intrinsics.fy);
  camera.set_cx(intrinsics.cx);
  camera.set_cy(intrinsics.cy);
  camera.set_width(size.width);
  camera.set_height(size.height);
  if (distortion.none()) return;
  camera.set_lens_model(kApiLensModels.ToProto(distortion.model()));
  camera.mutable_distortion()->Assign(distortion.coefficients().begin(),
                                      distortion.coefficients().end());
}

// The result has yet to pass GivenCamera::Check().
template <class Message>
absl::StatusOr<GivenCamera> ReadCamera(const Message& message) {
  GivenCamera given;
  if (message.fov_degrees() != 0) given.fov_degrees = message.fov_degrees();
  if (!message.has_camera()) return given;
  const v1::Camera& camera = message.camera();
  const LensModel model =
      kApiLensModels.FromProto(camera.lens_model()).value_or(LensModel::kBrownConrady);
  ASSIGN_OR_RETURN(const Distortion distortion, MakeDistortion(model, camera.distortion()));
  given.calibration = {{camera.fx(), camera.fy(), camera.cx(), camera.cy()},
                       {camera.width(), camera.height()},
                       distortion};
  return given;
}

}  // namespace fathom
