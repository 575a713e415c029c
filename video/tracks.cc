#include "video/tracks.h"

#include <algorithm>
#include <span>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>

#include "program/run.h"
#include "video/filter.h"

namespace fathom {

class Tracks::Track {
 public:
  virtual ~Track() = default;
  virtual void Take(AVPacket& packet) = 0;
  virtual void Finish() {}
};

namespace {

class Copied final : public Tracks::Track {
 public:
  Copied(const AVStream& source, Muxer& muxer)
      : source_(source), muxer_(muxer), track_(muxer.AddCopy(source)) {}

  void Take(AVPacket& packet) override {
    // Muxers refuse time stamps that do not rise, which recorders sometimes write.
    if (packet.dts == AV_NOPTS_VALUE) packet.dts = packet.pts;
    av_packet_rescale_ts(&packet, source_.time_base, track_.time_base);
    if (packet.dts <= last_ && (!muxer_.IsMatroska() || packet.dts < last_))
      packet.pts = packet.dts = last_ + 1;
    last_ = packet.dts;
    muxer_.Write(packet, track_.time_base, track_);
  }

 private:
  const AVStream& source_;
  Muxer& muxer_;
  const AVStream& track_;
  int64_t last_ = INT64_MIN;
};

class ToAac final : public Tracks::Track {
 public:
  ToAac(const AVStream& source, Muxer& muxer)
      : muxer_(muxer),
        decoder_(OpenDecoder(source)),
        encoder_(EncoderFor(*decoder_)),
        track_(muxer.AddEncoded(source, *encoder_)),
        filter_(ChainFor(*encoder_), encoder_->time_base) {}

  void Take(AVPacket& packet) override { Convert(&packet); }

  void Finish() override {
    Convert(nullptr);
    muxer_.Encode(nullptr, *encoder_, track_);
  }

 private:
  static Owned<AVCodecContext> EncoderFor(const AVCodecContext& decoder) {
    constexpr int kBitsPerChannel = 96'000;
    const int rate = decoder.sample_rate == 44'100 ? 44'100 : 48'000;
    Owned<AVCodecContext> encoder = NewEncoder("aac", {1, rate});
    encoder->sample_rate = rate;
    encoder->sample_fmt = AV_SAMPLE_FMT_FLTP;
    const int channels = decoder.ch_layout.nb_channels;
    encoder->bit_rate = kBitsPerChannel * channels;
    // Players know AAC's 5.1 only with its surround speakers at the back.
    if (decoder.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC || channels == 6) {
      av_channel_layout_default(&encoder->ch_layout, channels);
    } else {
      Check(av_channel_layout_copy(&encoder->ch_layout, &decoder.ch_layout), "sound");
    }
    return encoder;
  }

  static std::string ChainFor(const AVCodecContext& encoder) {
    std::array<char, 256> layout{};
    av_channel_layout_describe(&encoder.ch_layout, layout.data(), layout.size());
    return absl::StrFormat("aresample=async=1,aformat=f=fltp:r=%d:cl=%s,asetnsamples=n=%d",
                           encoder.sample_rate, layout.data(), encoder.frame_size);
  }

  void Convert(const AVPacket* packet) {
    // The filter fills the place of a damaged packet with silence.
    if (const int sent = avcodec_send_packet(decoder_.get(), packet); sent != AVERROR_INVALIDDATA)
      Check(sent, "decoding sound");
    const Owned<AVFrame> frame = Own(av_frame_alloc());
    while (Received(avcodec_receive_frame(decoder_.get(), frame.get()), "decoding sound")) {
      frame->pts = av_rescale_q_rnd(
          frame->best_effort_timestamp, decoder_->pkt_timebase, encoder_->time_base,
          static_cast<AVRounding>(AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX));
      filter_.Push(frame.get());
    }
    if (packet == nullptr) filter_.Push(nullptr);
    while (const Owned<AVFrame> ready = filter_.Pop())
      muxer_.Encode(ready.get(), *encoder_, track_);
  }

  Muxer& muxer_;
  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  const AVStream& track_;
  Filter filter_;
};

class ToText final : public Tracks::Track {
 public:
  ToText(const AVStream& source, Muxer& muxer, const char* codec)
      : muxer_(muxer), decoder_(OpenDecoder(source)), encoder_(NewEncoder(codec, {1, 1000})) {
    encoder_->subtitle_header = static_cast<uint8_t*>(
        av_memdup(decoder_->subtitle_header, decoder_->subtitle_header_size + 1));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    track_ = &muxer.AddEncoded(source, *encoder_);
  }

  void Take(AVPacket& packet) override {
    AVSubtitle cue{};
    const absl::Cleanup free_cue = [&] { avsubtitle_free(&cue); };
    int got = 0;
    Check(avcodec_decode_subtitle2(decoder_.get(), &cue, &got, &packet), "decoding a subtitle");
    if (!got || cue.num_rects == 0) return;
    const Owned<AVPacket> text = Own(av_packet_alloc());
    Check(av_new_packet(text.get(), 4 * packet.size + 4096), "a subtitle");
    av_shrink_packet(text.get(),
                     Check(avcodec_encode_subtitle(encoder_.get(), text->data, text->size, &cue),
                           "encoding a subtitle"));
    av_packet_rescale_ts(&packet, decoder_->pkt_timebase, encoder_->time_base);
    text->pts = text->dts = last_ = std::max(packet.pts, last_ + 1);
    text->duration = packet.duration;
    muxer_.Write(*text, encoder_->time_base, *track_);
  }

 private:
  Muxer& muxer_;
  const Owned<AVCodecContext> decoder_;
  const Owned<AVCodecContext> encoder_;
  const AVStream* track_;
  int64_t last_ = -1;
};

bool CanCopy(AVCodecID codec, const Muxer& muxer) {
  if (avformat_query_codec(&muxer.format(), codec, FF_COMPLIANCE_NORMAL) != 1) return false;
  // FFmpeg would put more in these, such as Vorbis, which hardly any player then reads.
  std::vector played = {AV_CODEC_ID_AAC,  AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,    AV_CODEC_ID_MP3,
                        AV_CODEC_ID_ALAC, AV_CODEC_ID_DTS, AV_CODEC_ID_MOV_TEXT};
  if (std::string_view(muxer.format().name) == "mov") {
    played.insert(played.end(), {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE,
                                 AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE});
  } else {
    played.insert(played.end(), {AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC});
  }
  return muxer.IsMatroska() || std::ranges::count(played, codec) > 0;
}

std::unique_ptr<Tracks::Track> Carry(const AVStream& source, Muxer& muxer) {
  const AVMediaType kind = source.codecpar->codec_type;
  const AVCodecID codec = source.codecpar->codec_id;
  if (kind == AVMEDIA_TYPE_ATTACHMENT && muxer.IsMatroska())
    muxer.AddCopy(source);  // Subtitles' fonts.
  if (kind != AVMEDIA_TYPE_AUDIO && kind != AVMEDIA_TYPE_SUBTITLE) return nullptr;
  if (CanCopy(codec, muxer)) return std::make_unique<Copied>(source, muxer);

  const std::string name = absl::StrCat("track ", source.index, " (", avcodec_get_name(codec), ")");
  const AVCodecDescriptor* about = avcodec_descriptor_get(codec);
  if (kind == AVMEDIA_TYPE_SUBTITLE &&
      (about == nullptr || (about->props & AV_CODEC_PROP_TEXT_SUB) == 0)) {
    throw std::runtime_error(
        absl::StrCat("the subtitles of ", name, " do not fit this kind of file; ",
                     muxer.IsMatroska() ? "remove them with ffmpeg -sn -c copy" : "write an .mkv"));
  }
  const char* text = muxer.IsMatroska() ? "ass" : "mov_text";
  PrintProblem(absl::StrCat("Converting ", name, " to ", kind == AVMEDIA_TYPE_AUDIO ? "aac" : text,
                            ", to fit this kind of file"));
  if (kind == AVMEDIA_TYPE_AUDIO) return std::make_unique<ToAac>(source, muxer);
  return std::make_unique<ToText>(source, muxer, text);
}

}  // namespace

Tracks::Tracks(const AVFormatContext& source, const Stretch& stretch, Muxer& muxer)
    : source_(source), stretch_(stretch) {
  for (const AVStream* track : std::span(source.streams, source.nb_streams))
    tracks_.push_back(Carry(*track, muxer));
}

Tracks::~Tracks() = default;

void Tracks::Take(AVPacket& packet) {
  if (packet.stream_index >= tracks_.size() || tracks_[packet.stream_index] == nullptr) return;
  const AVStream& track = *source_.streams[packet.stream_index];
  if (packet.pts == AV_NOPTS_VALUE) packet.pts = packet.dts;
  if (packet.pts != AV_NOPTS_VALUE) {
    const double tick = av_q2d(track.time_base);
    const int64_t origin = stretch_.Origin(track.time_base);
    if (track.codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE) {
      // One that is showing at either end is cut short.
      const int64_t end = std::min<double>(packet.pts + packet.duration, stretch_.end / tick);
      if (packet.pts < origin && end <= origin) return;
      packet.pts = std::max(packet.pts, origin);
      packet.duration = end - packet.pts;
    } else if (packet.pts * tick < stretch_.start) {
      return;
    }
    if (packet.pts * tick >= stretch_.end) return;
    packet.dts = packet.pts -= origin;
  }
  tracks_[packet.stream_index]->Take(packet);
}

void Tracks::Finish() {
  for (const auto& track : tracks_) {
    if (track != nullptr) track->Finish();
  }
}

}  // namespace fathom
