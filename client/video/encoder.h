#pragma once

#include <opencv2/core.hpp>

#include "client/cli/commands.h"
#include "client/video/muxer.h"

namespace fathom {

struct Timing {
  int64_t pts;
  int64_t duration;
};

// Encodes stereo pictures as H.264, with the colour space, pixel aspect ratio and time base of
// their source.
class VideoEncoder {
 public:
  VideoEncoder(const VideoReader& source, const StereoFlags& flags, Layout layout, Muxer& muxer);

  // Returns the source's size, rounded up to even sides if chroma is subsampled.
  cv::Size eye_size() const { return eye_size_; }

  void Write(const cv::Mat3b& picture, Timing timing);
  void Finish() { muxer_.Encode(nullptr, *encoder_, *track_); }

 private:
  Muxer& muxer_;
  const bool full_chroma_;
  const cv::Size eye_size_;
  const Owned<AVCodecContext> encoder_;
  AVStream* track_;
  const Owned<AVFrame> frame_ = Own(av_frame_alloc());
};

}  // namespace fathom
