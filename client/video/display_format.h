// Describes how a video's frames are meant to be displayed.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "client/video/ffmpeg.h"

namespace fathom {

struct DisplayFormat {
  cv::Size size;            // This is measured after rotating the frame upright.
  AVRational pixel_aspect;  // This also applies to the upright frame.
  // The matrix is always specified, because players would guess it from the frame size, which
  // stereo changes.
  AVColorSpace matrix;
  AVColorPrimaries primaries;
  AVColorTransferCharacteristic transfer;
  // This filter chain gives planar RGB, which is much faster than packed pixels.
  std::string to_upright_rgb;
};

// Throws for HDR video, with a message that names the HDR format.
DisplayFormat DisplayFormatOf(AVFormatContext& file, AVStream& video);

}  // namespace fathom
