#include "client/video/frame_reader.h"

#include "client/video/reader.h"

namespace fathom {
namespace {

class SdrReader final : public FrameReader {
 public:
  SdrReader(const fs::path& path, const VideoFlags& flags)
      : reader_(path, flags.start_seconds, flags.end_seconds),
        to_sdr_(reader_.display()),
        start_seconds_(flags.start_seconds) {}

  std::optional<Frame> Next() override {
    const Owned<AVFrame> frame = reader_.Next([](AVPacket&) {});
    if (frame == nullptr) return std::nullopt;
    cv::Mat pixels;
    MergePlanes(*frame, pixels);
    return Frame{to_sdr_(pixels), start_seconds_ + reader_.SecondsAt(frame->pts)};
  }

  double pixel_aspect() const override { return av_q2d(reader_.display().pixel_aspect); }
  double seconds() const override { return reader_.seconds(); }
  absl::Status damage() const override { return DamageIn(reader_.damaged_packets()); }

 private:
  VideoReader reader_;
  const ToneMapper to_sdr_;
  const double start_seconds_;
};

}  // namespace

std::unique_ptr<FrameReader> OpenFrameReader(const fs::path& path, const VideoFlags& flags) {
  return std::make_unique<SdrReader>(path, flags);
}

}  // namespace fathom
