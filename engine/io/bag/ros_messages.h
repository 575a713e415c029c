// Parses the ROS 2 messages that a camera publishes, from their CDR encoding.
#pragma once

#include <string>
#include <string_view>

#include "engine/base/given_camera.h"

namespace fathom {

enum class RosType : uint8_t { kOther, kImage, kCompressedImage, kCameraInfo };

// `schema` is a name such as sensor_msgs/msg/Image.
RosType RosTypeOf(std::string_view schema);

// The views point into the message.
struct RosImage {
  double seconds = 0;         // When the picture was taken, or 0 if the publisher did not say.
  std::string_view frame_id;  // The coordinate frame, which aligned images share.
  std::string_view encoding;  // For a CompressedImage, its format.
  bool compressed = false;
  uint32_t width = 0;  // These four are not set for a CompressedImage.
  uint32_t height = 0;
  uint32_t row_bytes = 0;
  bool big_endian = false;
  std::string_view data;
};

// Also takes the start of a message, and then gives only the start of its data.
absl::StatusOr<RosImage> ParseRosImage(std::string_view message, RosType type);

struct RosCameraInfo {
  std::string frame_id;
  // These are the cameras of the raw and of the rectified image. NOT_FOUND means uncalibrated.
  absl::StatusOr<CameraCalibration> raw;
  absl::StatusOr<CameraCalibration> rectified;
};

absl::StatusOr<RosCameraInfo> ParseRosCameraInfo(std::string_view message);

}  // namespace fathom
