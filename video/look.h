// How a video's pictures are meant to be shown.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "video/ffmpeg.h"

namespace fathom {

struct Look {
  cv::Size size;            // Upright.
  AVRational pixel_aspect;  // Upright.
  AVColorSpace matrix;      // Never unspecified: players guess it by the size, which we change.
  AVColorPrimaries primaries;
  AVColorTransferCharacteristic transfer;
  std::string to_upright_bgr;  // A chain of filters.
};

// Refuses HDR by name.
Look LookOf(AVFormatContext& file, AVStream& video);

// Of the scale filter, both ways. Its defaults would darken the picture and blur its colours.
inline constexpr std::string_view kExactColours = "flags=bicubic+accurate_rnd+full_chroma_int";

}  // namespace fathom
