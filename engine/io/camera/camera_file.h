// Reads the calibration files of ROS and OpenCV. docs/inputs.md lists the forms.
#pragma once

#include <string_view>

#include "engine/base/files.h"
#include "engine/base/given_camera.h"

namespace fathom {

// The result has passed GivenCamera::Check().
absl::StatusOr<CameraCalibration> ParseCameraFile(std::string_view text);

// Errors name the file.
absl::StatusOr<CameraCalibration> ReadCameraFile(const fs::path& path);

}  // namespace fathom
