#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "client/video/display_format.h"
#include "client/video/filter.h"
#include "client/video/source.h"

namespace fathom {

// Holds the time range to convert, in seconds on the file's own clock.
struct Stretch {
  double start;
  double end;
  double origin;  // This time becomes 0 in the output.

  int64_t Origin(AVRational time_base) const { return std::llround(origin / av_q2d(time_base)); }
};

// Decodes the main video track of a file. Only one thread at a time may use a VideoReader.
class VideoReader {
 public:
  // `start` and `end` are seconds from the file's beginning.
  VideoReader(Source source, double start, double end);
  VideoReader(const std::filesystem::path& path, double start, double end)
      : VideoReader(OpenSource({path}), start, end) {}

  // Returns the next upright frame as green, blue and red planes, of 10 bits for HDR and otherwise
  // 8, timed from the origin, or null after the last frame. Packets of other tracks go to `other`.
  Owned<AVFrame> Next(const std::function<void(AVPacket&)>& other);

  // Reads on to the output time `pts` without decoding, so that Next() begins there. It must come
  // before any call of Next().
  void SkipTo(int64_t pts, const std::function<void(AVPacket&)>& other);

  // Returns the side data of this type that the container or the first frame has, if any.
  std::span<const uint8_t> SideData(AVPacketSideDataType in_container,
                                    AVFrameSideDataType in_frame) const;

  AVFormatContext& file() const { return *file_; }
  const AVStream& video() const { return *video_; }
  const DisplayFormat& display() const { return display_; }
  const Stretch& stretch() const { return stretch_; }
  // seconds() is the length of the range, or 0 if the file does not say. SecondsAt() is the
  // position of an output frame within the range.
  double seconds() const;
  double SecondsAt(int64_t pts) const {
    return pts * tick_ + stretch_.origin - std::max(stretch_.start, beginning_);
  }
  int damaged_packets() const { return damaged_packets_; }

 private:
  void SeekBefore(double seconds);
  bool HasBroadcastClock() const;
  void Peek();
  Owned<AVPacket> Demux();
  void ReadPacket(const std::function<void(AVPacket&)>& other);
  void Decode(const AVPacket* packet);
  void Take(AVFrame& frame);
  void CheckNotTruncated() const;

  Owned<AVFormatContext> file_;
  std::function<bool(AVPacket&)> read_;
  AVStream* video_;
  DisplayFormat display_;
  Owned<AVCodecContext> decoder_;
  Filter filter_;
  const double tick_;
  const double beginning_;
  Stretch stretch_;
  const Owned<AVFrame> first_ = Own(av_frame_alloc());  // It has properties, and no pixels.
  std::deque<Owned<AVPacket>> peeked_;   // These have been read, and are still to be dealt with.
  std::deque<Owned<AVPacket>> skipped_;  // These are the video's since its last key frame but one.
  int64_t last_key_ = 0;                 // This is an index in `skipped_`.
  int64_t skip_until_ = INT64_MIN;
  double read_until_ = 0;  // This is the latest time read in any track, in seconds.
  int64_t last_pts_ = AV_NOPTS_VALUE;
  int damaged_packets_ = 0;
  bool ended_ = false;
};

// Returns DATA_LOSS, with an explanation, unless `places` is 0.
absl::Status DamageIn(int places);

}  // namespace fathom
