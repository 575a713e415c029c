#pragma once

#include "engine/base/files.h"
#include "engine/base/given_camera.h"
#include "engine/io/camera/camera_file.h"

namespace fathom {

// Holds --fov, --intrinsics and --camera, of which a command takes at most one.
struct CameraFlags {
  GivenCamera given;
  fs::path file;

  // Reads any file, and checks the camera.
  absl::StatusOr<GivenCamera> Read() const {
    GivenCamera camera = given;
    if (!file.empty()) {
      ASSIGN_OR_RETURN(camera.calibration, About("--camera", ReadCameraFile(file)));
    }
    RETURN_IF_ERROR(camera.Check());
    return camera;
  }
};

}  // namespace fathom
