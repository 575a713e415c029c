// Describes how a video's frames are meant to be displayed.
#pragma once

#include <string>

#include <opencv2/core.hpp>

#include "client/video/ffmpeg.h"
#include "engine/io/image/colour.h"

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

  bool hdr() const { return IsHdr(transfer); }
  // Describes what a ToneMapper makes of the frames.
  DisplayFormat AsSdr() const;
};

// Makes 8-bit sRGB of a video's BGR pictures, and passes on those that have 8 bits already.
class ToneMapper {
 public:
  explicit ToneMapper(const DisplayFormat& display);

  cv::Mat3b operator()(const cv::Mat& picture) const;

 private:
  ColourConverter convert_;
};

DisplayFormat DisplayFormatOf(AVFormatContext& file, AVStream& video);

}  // namespace fathom
