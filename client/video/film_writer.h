#pragma once

#include "client/cli/context.h"
#include "client/video/encoder.h"
#include "client/video/journal.h"
#include "client/video/tracks.h"

namespace fathom {

// Writes new pictures with their source's other tracks, and goes on from an interrupted run. Its
// arguments must outlive it.
class FilmWriter {
 public:
  // `settings` holds all else that the pictures depend on.
  FilmWriter(VideoReader& source, const Film& film, const PictureFormat& format,
             std::string_view settings);

  // One thread may call Next() while another calls Write().
  Owned<AVFrame> Next() { return source_.Next(carry_); }
  void Write(const cv::Mat& picture, Timing timing);
  void Finish(Outputs& outputs);

  int64_t frames() const { return frames_; }  // This includes those of an earlier run.
  int damaged_packets() const { return source_.damaged_packets() + tracks_.damaged_packets(); }

 private:
  void Resume();
  void Mux(AVPacket& packet);

  VideoReader& source_;
  const Film& film_;
  Muxer muxer_;
  VideoEncoder encoder_;
  Tracks tracks_;
  Journal journal_;
  const std::function<void(AVPacket&)> carry_ = [this](AVPacket& packet) { tracks_.Take(packet); };
  const VideoEncoder::PacketSink keep_ = [this](AVPacket& packet) {
    journal_.Append(packet);
    Mux(packet);
  };
  int64_t frames_ = 0;
  int64_t last_dts_ = INT64_MIN;
};

}  // namespace fathom
