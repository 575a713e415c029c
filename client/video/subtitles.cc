#include <algorithm>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>

#include "client/video/track.h"

namespace fathom {
namespace {

// Converts subtitles to the container's text format. MP4 shows one cue at a time, so overlapping
// cues are merged while they overlap.
class ToText final : public Track {
 public:
  ToText(const AVStream& source, Muxer& muxer)
      : muxer_(muxer),
        decoder_(OpenDecoder(source)),
        encoder_(NewEncoder(muxer.IsMatroska() ? "ass" : "mov_text", {1, 1000})) {
    encoder_->subtitle_header = static_cast<uint8_t*>(
        av_memdup(decoder_->subtitle_header, decoder_->subtitle_header_size + 1));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    track_ = &muxer.AddEncoded(source, *encoder_);
  }

  bool Take(AVPacket& packet) override {
    AVSubtitle decoded{};
    const absl::Cleanup free_decoded = [&] { avsubtitle_free(&decoded); };
    int got = 0;
    if (IsDamage(avcodec_decode_subtitle2(decoder_.get(), &decoded, &got, &packet))) return false;
    av_packet_rescale_ts(&packet, decoder_->pkt_timebase, encoder_->time_base);
    WriteUntil(packet.pts);
    for (unsigned i = 0; i < decoded.num_rects; ++i) {
      if (decoded.rects[i]->ass != nullptr)
        showing_.push_back({decoded.rects[i]->ass, packet.pts + packet.duration});
    }
    if (muxer_.IsMatroska()) Finish();
    return true;
  }

  void Finish() override {
    if (!showing_.empty()) WriteUntil(std::ranges::max(showing_, {}, &Cue::end).end);
  }

 private:
  struct Cue {
    std::string event;  // This is an ASS event: eight fields, and then the text.
    int64_t end;
  };

  void WriteUntil(int64_t time) {
    while (now_ < time) {
      std::erase_if(showing_, [&](const Cue& cue) { return cue.end <= now_; });
      const int64_t next =
          showing_.empty() ? time : std::min(time, std::ranges::min(showing_, {}, &Cue::end).end);
      if (!showing_.empty()) Write(next - now_);
      now_ = next;
    }
  }

  void Write(int64_t duration) {
    std::string event = showing_.front().event;
    for (size_t i = 1; i < showing_.size(); ++i) {
      const std::vector<std::string_view> fields =
          absl::StrSplit(showing_[i].event, absl::MaxSplits(',', 8));
      absl::StrAppend(&event, "\\N{\\r}", fields.back());
    }
    AVSubtitleRect rect{.type = SUBTITLE_ASS, .ass = event.data()};
    AVSubtitleRect* rects = &rect;
    const AVSubtitle cue{.format = 1, .num_rects = 1, .rects = &rects};
    const Owned<AVPacket> packet = Own(av_packet_alloc());
    Check(av_new_packet(packet.get(), 4 * event.size() + 4096), "a subtitle");
    av_shrink_packet(packet.get(), Check(avcodec_encode_subtitle(encoder_.get(), packet->data,
                                                                 packet->size, &cue),
                                         "encoding a subtitle"));
    packet->pts = packet->dts = now_;
    packet->duration = duration;
    muxer_.Write(*packet, encoder_->time_base, *track_);
  }

  Muxer& muxer_;
  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  const AVStream* track_;
  std::vector<Cue> showing_;
  int64_t now_ = 0;
};

}  // namespace

std::unique_ptr<Track> SubtitlesToText(const AVStream& source, Muxer& muxer) {
  return std::make_unique<ToText>(source, muxer);
}

}  // namespace fathom
