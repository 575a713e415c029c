// Reads the calibration files of ROS and OpenCV. docs/inputs.md lists the forms.
#pragma once

#include <string_view>

#include "engine/base/files.h"
#include "engine/base/given_camera.h"
#include "engine/io/camera/fields.h"

namespace fathom {

// The results of these two have passed GivenCamera::Check().
absl::StatusOr<CameraCalibration> CalibrationOf(const FileFields& fields);
absl::StatusOr<CameraCalibration> ParseCameraFile(std::string_view text);

// Errors name the file.
absl::StatusOr<CameraCalibration> ReadCameraFile(const fs::path& path);

}  // namespace fathom
