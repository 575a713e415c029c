#include <absl/strings/str_format.h>

#include "client/video/filter.h"
#include "client/video/track.h"

namespace fathom {
namespace {

class ConvertedSound final : public Track {
 public:
  ConvertedSound(const AVStream& source, Muxer& muxer)
      : muxer_(muxer),
        decoder_(OpenDecoder(source)),
        encoder_(EncoderFor(*decoder_)),
        track_(muxer.AddEncoded(source, *encoder_)),
        filter_(ChainFor(*encoder_), encoder_->time_base) {}

  bool Take(AVPacket& packet) override { return Convert(&packet); }

  void Finish() override {
    Convert(nullptr);
    muxer_.Encode(nullptr, *encoder_, track_);
  }

 private:
  static Owned<AVCodecContext> EncoderFor(const AVCodecContext& decoder) {
    const int channels = decoder.ch_layout.nb_channels;
    constexpr int kBitsPerChannel = 96'000;
    const int rate = decoder.sample_rate == 44'100 ? 44'100 : 48'000;
    Owned<AVCodecContext> encoder = NewEncoder(FitsAac(channels) ? "aac" : "pcm_s24le", {1, rate});
    encoder->sample_rate = rate;
    encoder->sample_fmt = FitsAac(channels) ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_S32;
    encoder->bit_rate = kBitsPerChannel * channels;
    // Players know AAC's 5.1 only with its surround speakers at the back.
    if (FitsAac(channels) &&
        (decoder.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC || channels == 6)) {
      av_channel_layout_default(&encoder->ch_layout, channels);
    } else {
      Check(av_channel_layout_copy(&encoder->ch_layout, &decoder.ch_layout), "sound");
    }
    return encoder;
  }

  static std::string ChainFor(const AVCodecContext& encoder) {
    // PCM takes frames of any length, and gives its own as 0.
    return absl::StrFormat("aresample=async=1,aformat=f=%s:r=%d:cl=%s,asetnsamples=n=%d:p=%d",
                           av_get_sample_fmt_name(encoder.sample_fmt), encoder.sample_rate,
                           NameOf(encoder.ch_layout), std::max(encoder.frame_size, 1024),
                           encoder.frame_size > 0);
  }

  // The filter fills the place of a damaged packet with silence.
  bool Convert(const AVPacket* packet) {
    const bool whole = DecodeEach(*decoder_, packet, [&](AVFrame& frame) {
      if (frame.best_effort_timestamp != AV_NOPTS_VALUE) {
        next_pts_ =
            av_rescale_q(frame.best_effort_timestamp, decoder_->pkt_timebase, encoder_->time_base);
      }
      frame.pts = next_pts_;
      next_pts_ += av_rescale(frame.nb_samples, encoder_->sample_rate, frame.sample_rate);
      filter_.Push(&frame);
    });
    if (packet == nullptr) filter_.Push(nullptr);
    while (const Owned<AVFrame> ready = filter_.Pop())
      muxer_.Encode(ready.get(), *encoder_, track_);
    return whole;
  }

  Muxer& muxer_;
  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  const AVStream& track_;
  Filter filter_;
  int64_t next_pts_ = 0;
};

}  // namespace

std::unique_ptr<Track> ConvertSound(const AVStream& source, Muxer& muxer) {
  return std::make_unique<ConvertedSound>(source, muxer);
}

}  // namespace fathom
