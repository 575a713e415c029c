// How a video's pictures are meant to be shown.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "client/video/ffmpeg.h"

namespace fathom {

struct Look {
  cv::Size size;            // Upright.
  AVRational pixel_aspect;  // Upright.
  AVColorSpace matrix;      // Never unspecified: players guess it by the size, which we change.
  AVColorPrimaries primaries;
  AVColorTransferCharacteristic transfer;
  std::string to_upright_rgb;  // A chain of filters. Planes are much faster than packed pixels.
};

// Refuses HDR by name.
Look LookOf(AVFormatContext& file, AVStream& video);

}  // namespace fathom
