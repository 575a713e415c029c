// Opens what a VideoReader reads.
#pragma once

#include <functional>

#include "client/cli/video_support.h"
#include "client/video/ffmpeg.h"

namespace fathom {

struct Source {
  // If FFmpeg can't read the input, this only describes one track of raw video, and has no
  // `iformat`.
  Owned<AVFormatContext> file;
  std::function<bool(AVPacket&)> read;  // It returns false at the end.
};

// `frame_rate` applies to a sequence of images.
Source OpenSource(const Clip& clip, double frame_rate = 30);

}  // namespace fathom
