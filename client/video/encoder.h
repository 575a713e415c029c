#pragma once

#include <opencv2/core.hpp>

#include "client/video/muxer.h"

extern "C" {
#include <libavutil/stereo3d.h>
}

namespace fathom {

struct Timing {
  int64_t pts;
  int64_t duration;
};

// Describes the pictures to encode.
struct PictureFormat {
  DisplayFormat display;
  bool full_chroma = false;
  AVStereo3DType packing = AV_STEREO3D_2D;
};

// Encodes pictures as H.264 or HEVC, with the time base of their source. No frame refers back past
// a key frame, so a film can be resumed at any of those.
class VideoEncoder {
 public:
  using PacketSink = std::function<void(AVPacket&)>;

  // Adds its track to `muxer`.
  VideoEncoder(const VideoReader& source, const PictureFormat& format, const VideoFlags& flags,
               Muxer& muxer);

  const AVStream& track() const { return *track_; }
  std::string_view header() const {
    return {reinterpret_cast<const char*>(encoder_->extradata),
            static_cast<size_t>(encoder_->extradata_size)};
  }

  void Write(const cv::Mat& picture, Timing timing, const PacketSink& sink);
  void Finish(const PacketSink& sink);

 private:
  const bool full_chroma_;
  const Owned<AVCodecContext> encoder_;
  AVStream* track_;
  const Owned<AVFrame> frame_ = Own(av_frame_alloc());
};

}  // namespace fathom
