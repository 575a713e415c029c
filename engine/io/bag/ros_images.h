// Decodes the pixels of ROS images, raw or as image_transport's plug-ins compress them.
#pragma once

#include <opencv2/core.hpp>

#include "engine/io/bag/ros_messages.h"
#include "engine/io/image/image.h"

namespace fathom {

enum class RosContent : uint8_t { kColour, kGrey, kDepth };

// Some drivers publish depth as mono16, like an infrared picture, so the topic's name counts too.
RosContent RosContentOf(const RosImage& image, std::string_view topic);

// Returns a colour or grey picture as an image file.
absl::StatusOr<std::string> RosImageFile(const RosImage& image);

// Returns 16-bit millimetres or float metres, as REP 118 defines depth.
absl::StatusOr<cv::Mat> RosDepthValues(const RosImage& image,
                                       int64_t max_pixels = kDefaultMaxPixels);

}  // namespace fathom
