#include "client/video/tracks.h"

#include <algorithm>
#include <span>

#include "common/run.h"

namespace fathom {
namespace {

class Copied final : public Track {
 public:
  Copied(const AVStream& source, Muxer& muxer)
      : source_(source), muxer_(muxer), track_(muxer.AddCopy(source)) {
    AVCodecParameters& codec = *track_.codecpar;
    if (!muxer.IsMatroska() || codec.codec_type != AVMEDIA_TYPE_AUDIO) return;
    // Matroska allows times before 0 only as declared padding, and would otherwise delay the video.
    const AVRational sample = {1, codec.sample_rate};
    const AVIndexEntry* first = avformat_index_get_entry(const_cast<AVStream*>(&source), 0);
    if (codec.initial_padding == 0 && first != nullptr) {
      codec.initial_padding = std::clamp<int64_t>(
          av_rescale_q(-first->timestamp, source.time_base, sample), 0, codec.sample_rate / 10);
    }
    earliest_ = -av_rescale_q_rnd(codec.initial_padding, sample, source.time_base, AV_ROUND_UP);
  }

  bool Take(AVPacket& packet) override {
    if (packet.pts != AV_NOPTS_VALUE && packet.pts < earliest_) return true;
    // Muxers refuse time stamps that do not rise, which recorders sometimes write.
    if (packet.dts == AV_NOPTS_VALUE) packet.dts = packet.pts;
    av_packet_rescale_ts(&packet, source_.time_base, track_.time_base);
    if (packet.dts <= last_ && (!muxer_.IsMatroska() || packet.dts < last_))
      packet.pts = packet.dts = last_ + 1;
    last_ = packet.dts;
    muxer_.Write(packet, track_.time_base, track_);
    return true;
  }

 private:
  const AVStream& source_;
  Muxer& muxer_;
  const AVStream& track_;
  int64_t earliest_ = INT64_MIN;
  int64_t last_ = INT64_MIN;
};

bool CanCopy(AVCodecID codec, const Muxer& muxer) {
  if (avformat_query_codec(&muxer.format(), codec, FF_COMPLIANCE_NORMAL) != 1) return false;
  // FFmpeg would put more codecs in MP4 and MOV, such as Vorbis, but hardly any player reads them.
  std::vector played = {AV_CODEC_ID_AAC,  AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,    AV_CODEC_ID_MP3,
                        AV_CODEC_ID_ALAC, AV_CODEC_ID_DTS, AV_CODEC_ID_MOV_TEXT};
  if (muxer.IsQuickTime()) {
    played.insert(played.end(), {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE,
                                 AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE});
  } else {
    played.insert(played.end(), {AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC});
  }
  return muxer.IsMatroska() || std::ranges::count(played, codec) > 0;
}

std::unique_ptr<Track> Carry(const AVStream& source, Muxer& muxer) {
  const AVMediaType kind = source.codecpar->codec_type;
  const AVCodecID codec = source.codecpar->codec_id;
  if (kind == AVMEDIA_TYPE_ATTACHMENT && muxer.IsMatroska())
    muxer.AddCopy(source);  // Attachments hold the subtitles' fonts.
  if (kind != AVMEDIA_TYPE_AUDIO && kind != AVMEDIA_TYPE_SUBTITLE) return nullptr;
  const std::string name = absl::StrCat("track ", source.index, " (", avcodec_get_name(codec), ")");
  const bool copied = CanCopy(codec, muxer);
  if (kind == AVMEDIA_TYPE_AUDIO &&
      (source.codecpar->sample_rate <= 0 || source.codecpar->ch_layout.nb_channels <= 0 ||
       (!copied && avcodec_find_decoder(codec) == nullptr))) {
    PrintProblem(absl::StrCat("Leaving out ", name,
                              ": it is empty, or of a kind of sound that FFmpeg does not know"));
    return nullptr;
  }
  if (copied) return std::make_unique<Copied>(source, muxer);

  const AVCodecDescriptor* about = avcodec_descriptor_get(codec);
  if (kind == AVMEDIA_TYPE_SUBTITLE &&
      (about == nullptr || (about->props & AV_CODEC_PROP_TEXT_SUB) == 0)) {
    throw std::runtime_error(
        absl::StrCat("the subtitles of ", name, " do not fit this kind of file; ",
                     muxer.IsMatroska() ? "remove them with ffmpeg -sn -c copy" : "write an .mkv"));
  }
  const char* sound = FitsAac(source.codecpar->ch_layout.nb_channels) ? " to AAC" : " to PCM";
  PrintProblem(absl::StrCat("Converting ", name, kind == AVMEDIA_TYPE_AUDIO ? sound : "",
                            ", to fit this kind of file"));
  return (kind == AVMEDIA_TYPE_AUDIO ? ConvertSound : SubtitlesToText)(source, muxer);
}

}  // namespace

Tracks::Tracks(const AVFormatContext& source, const Stretch& stretch, bool subtitles, Muxer& muxer)
    : source_(source), stretch_(stretch) {
  for (const AVStream* track : std::span(source.streams, source.nb_streams)) {
    const bool wanted = subtitles || track->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE;
    tracks_.push_back(wanted ? Carry(*track, muxer) : nullptr);
  }
}

void Tracks::Take(AVPacket& packet) {
  if (packet.stream_index >= tracks_.size() || tracks_[packet.stream_index] == nullptr) return;
  const AVStream& track = *source_.streams[packet.stream_index];
  if (packet.pts == AV_NOPTS_VALUE) packet.pts = packet.dts;
  if (packet.pts != AV_NOPTS_VALUE) {
    const double tick = av_q2d(track.time_base);
    const int64_t origin = stretch_.Origin(track.time_base);
    if (track.codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE) {
      // A subtitle that spans either end of the range is trimmed.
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
  damaged_packets_ += !tracks_[packet.stream_index]->Take(packet);
}

void Tracks::Finish() {
  for (const auto& track : tracks_) {
    if (track != nullptr) track->Finish();
  }
}

}  // namespace fathom
