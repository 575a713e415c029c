#include "client/video/reader.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>

#include "engine/base/parallel.h"
#include "engine/io/image/header.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

// Tracks are assumed to be interleaved within this time, and a stated duration to be this accurate.
constexpr double kSlackSeconds = 2;
constexpr double kRounding = 1e-6;

AVStream* MainVideo(AVFormatContext& file) {
  const int index = av_find_best_stream(&file, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0 || file.streams[index]->codecpar->width <= 0 ||
      file.streams[index]->codecpar->height <= 0 ||
      (file.streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
    throw std::runtime_error("it holds no video");
  const AVCodecParameters& video = *file.streams[index]->codecpar;
  Check(CheckPixelCount(video.width, video.height, kDefaultMaxPixels));
  return file.streams[index];
}

double Seconds(int64_t microseconds) {
  return microseconds == AV_NOPTS_VALUE ? 0 : microseconds / 1e6;
}

}  // namespace

VideoReader::VideoReader(Source source, double start, double end)
    : file_(std::move(source.file)),
      read_(std::move(source.read)),
      video_(MainVideo(*file_)),
      display_(DisplayFormatOf(*file_, *video_)),
      decoder_(OpenDecoder(*video_, std::min(AvailableCpus(), 4))),
      filter_(display_.to_upright_rgb, video_->time_base),
      tick_(av_q2d(video_->time_base)),
      beginning_(std::max(Seconds(file_->start_time), 0.0)),
      stretch_{-std::numeric_limits<double>::infinity(), beginning_ + end, 0} {
  // A broadcast's timestamps can start at any value.
  if (start > 0 || HasBroadcastClock()) stretch_.origin = beginning_ + start;
  if (start > 0) stretch_.start = stretch_.origin;
  if (start > 0 && file_->iformat != nullptr) SeekBefore(stretch_.start);
  Peek();
}

bool VideoReader::HasBroadcastClock() const {
  return file_->iformat != nullptr && (file_->iformat->flags & AVFMT_TS_DISCONT) != 0;
}

// Stereo packing and HDR's metadata may be only in the coded frames, so this decodes the first.
void VideoReader::Peek() {
  constexpr size_t kMaxPackets = 1000;
  const Owned<AVCodecContext> decoder = OpenDecoder(*video_);
  bool found = false;
  const auto take = [&](const AVFrame& frame) {
    if (!std::exchange(found, true)) Check(av_frame_copy_props(first_.get(), &frame), "decoding");
  };
  while (!found && peeked_.size() < kMaxPackets) {
    Owned<AVPacket> packet = Own(av_packet_alloc());
    if (!read_(*packet)) break;
    if (packet->stream_index == video_->index) DecodeEach(*decoder, packet.get(), take);
    peeked_.push_back(std::move(packet));
  }
  if (!found) DecodeEach(*decoder, nullptr, take);
}

std::span<const uint8_t> VideoReader::SideData(AVPacketSideDataType in_container,
                                               AVFrameSideDataType in_frame) const {
  if (const AVPacketSideData* data = SideDataOf(*video_->codecpar, in_container))
    return {data->data, data->size};
  if (const AVFrameSideData* data = av_frame_get_side_data(first_.get(), in_frame))
    return {data->data, data->size};
  return {};
}

// Returns null at the end of the file.
Owned<AVPacket> VideoReader::Demux() {
  Owned<AVPacket> packet;
  if (!peeked_.empty()) {
    packet = std::move(peeked_.front());
    peeked_.pop_front();
  } else if (packet = Own(av_packet_alloc()); !read_(*packet)) {
    return nullptr;
  }
  const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
  read_until_ = std::max(read_until_, (1.0 * time + packet->duration) *
                                          av_q2d(file_->streams[packet->stream_index]->time_base));
  return packet;
}

void VideoReader::SkipTo(int64_t pts, const std::function<void(AVPacket&)>& other) {
  skip_until_ = pts + stretch_.Origin(video_->time_base);
  while (Owned<AVPacket> packet = Demux()) {
    if (packet->stream_index != video_->index) {
      other(*packet);
      continue;
    }
    // Without its time, a packet may be past the place, and so it and the rest are decoded.
    const int64_t time = std::max(packet->pts, packet->dts);
    if (time == AV_NOPTS_VALUE || time >= skip_until_) {
      peeked_.push_front(std::move(packet));
      return;
    }
    // With intra refresh, a picture is whole only some frames after its key frame, so two are kept.
    if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && packet->pts != AV_NOPTS_VALUE) {
      skipped_.erase(skipped_.begin(), skipped_.begin() + last_key_);
      last_key_ = std::ssize(skipped_);
    }
    skipped_.push_back(std::move(packet));
  }
}

// Seeks to well before `seconds`, since a subtitle may have begun earlier. Some formats seek to
// between key frames, so this checks for a key frame. A file that can't seek is read from its
// beginning.
void VideoReader::SeekBefore(double seconds) {
  const auto seek = [&](double to) {
    const auto target = static_cast<int64_t>(to * AV_TIME_BASE);
    return avformat_seek_file(file_.get(), -1, INT64_MIN, target, target, 0) >= 0;
  };
  int64_t lead = 10;
  for (; seconds - lead > beginning_ && seek(seconds - lead); lead *= 4) {
    for (const Owned<AVPacket> packet = Own(av_packet_alloc());
         av_read_frame(file_.get(), packet.get()) >= 0; av_packet_unref(packet.get())) {
      if (packet->stream_index != video_->index) continue;
      if (std::max(packet->pts, packet->dts) * tick_ > seconds) break;
      if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && seek(seconds - lead)) return;
    }
  }
  if (lead > 10) Check(av_seek_frame(file_.get(), -1, 0, AVSEEK_FLAG_BACKWARD), "seeking");
}

double VideoReader::seconds() const {
  // Some formats count their length from 0, and not from their first frame.
  const double stated = Seconds(file_->duration);
  const bool from_zero = !HasBroadcastClock() && stated > beginning_;
  return std::max(std::min(stretch_.end, from_zero ? stated : beginning_ + stated) -
                      std::max(stretch_.start, beginning_),
                  0.0);
}

Owned<AVFrame> VideoReader::Next(const std::function<void(AVPacket&)>& other) {
  for (; !skipped_.empty(); skipped_.pop_front()) Decode(skipped_.front().get());
  Owned<AVFrame> frame = filter_.Pop();
  for (; frame == nullptr && !ended_; frame = filter_.Pop()) ReadPacket(other);
  return frame;
}

void VideoReader::ReadPacket(const std::function<void(AVPacket&)>& other) {
  const bool past_end =
      last_pts_ != AV_NOPTS_VALUE && last_pts_ * tick_ > stretch_.end + kSlackSeconds;
  const Owned<AVPacket> packet = past_end ? nullptr : Demux();
  ended_ = packet == nullptr;
  if (ended_) {
    Decode(nullptr);
    filter_.Push(nullptr);
    if (!past_end) CheckNotTruncated();
    return;
  }
  packet->stream_index == video_->index ? Decode(packet.get()) : other(*packet);
}

void VideoReader::Decode(const AVPacket* packet) {
  // A recording may begin in the middle of a group of pictures, which does not count as damage.
  const bool begun = last_pts_ != AV_NOPTS_VALUE && last_pts_ >= skip_until_;
  damaged_packets_ += !DecodeEach(*decoder_, packet, [&](AVFrame& frame) { Take(frame); }) && begun;
}

void VideoReader::Take(AVFrame& frame) {
  int64_t pts = frame.best_effort_timestamp;
  if (pts == AV_NOPTS_VALUE) pts = last_pts_ == AV_NOPTS_VALUE ? 0 : last_pts_ + frame.duration;
  if (last_pts_ != AV_NOPTS_VALUE && (last_pts_ - pts) * tick_ > kSlackSeconds) {
    throw std::runtime_error(absl::StrFormat(
        "its time stamps jump back at %.1f s; join its parts with ffmpeg -c copy first",
        last_pts_ * tick_ - beginning_));
  }
  last_pts_ = std::max(pts, last_pts_ + 1);
  if (last_pts_ < skip_until_ || last_pts_ * tick_ < stretch_.start - kRounding ||
      last_pts_ * tick_ >= stretch_.end - kRounding)
    return;
  frame.pts = last_pts_ - stretch_.Origin(video_->time_base);
  if (frame.colorspace == AVCOL_SPC_UNSPECIFIED) frame.colorspace = display_.matrix;
  filter_.Push(&frame);
}

void VideoReader::CheckNotTruncated() const {
  const double stated = std::min(Seconds(file_->duration), stretch_.end);
  const bool guessed = file_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  if (guessed || read_until_ > stated - std::min(kSlackSeconds, 0.25 + stated / 20)) return;
  throw std::runtime_error(absl::StrFormat(
      "it is truncated, at %.1f s of %.1f; --end %d converts what there is", read_until_,
      Seconds(file_->duration), static_cast<int>(read_until_ - beginning_)));
}

absl::Status DamageIn(int places) {
  if (places == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "it is damaged in ", places, " places, where the result lacks frames, sound or a subtitle"));
}

}  // namespace fathom
