#include "client/video/muxer.h"

#include <algorithm>
#include <span>

extern "C" {
#include <libavutil/opt.h>
}

namespace fathom {
namespace {

void CopyChapters(const AVFormatContext& source, const Stretch& stretch, AVFormatContext& file) {
  for (const AVChapter* chapter : std::span(source.chapters, source.nb_chapters)) {
    const double tick = av_q2d(chapter->time_base);
    if (chapter->end * tick <= stretch.start || chapter->start * tick >= stretch.end) continue;
    const int64_t origin = stretch.Origin(chapter->time_base);
    AVChapter copy{chapter->id, chapter->time_base, std::max<int64_t>(chapter->start - origin, 0),
                   std::llround(std::min<double>(chapter->end, stretch.end / tick)) - origin};
    av_dict_copy(&copy.metadata, chapter->metadata, 0);
    av_dynarray_add(static_cast<void*>(&file.chapters), reinterpret_cast<int*>(&file.nb_chapters),
                    av_memdup(&copy, sizeof(copy)));
  }
}

// Copies the tags, except those that describe the old file's encoding.
void CopyTags(const AVDictionary* from, AVDictionary** to) {
  av_dict_copy(to, from, 0);
  for (const char* stale : {"encoder", "duration", "bps", "number_of_", "_statistics_",
                            "stereo_mode", "major_brand", "minor_version", "compatible_brands"}) {
    while (const AVDictionaryEntry* tag = av_dict_get(*to, stale, nullptr, AV_DICT_IGNORE_SUFFIX)) {
      av_dict_set(to, std::string(tag->key).c_str(), nullptr, 0);
    }
  }
}

}  // namespace

Muxer::Muxer(const fs::path& path, const AVFormatContext& source, const Stretch& stretch)
    : subject_("writing " + path.string()), draft_(path) {
  const std::string extension = Extension(path);
  const std::string url = "file:" + draft_.partial().hidden().string();
  AVFormatContext* file = nullptr;
  const char* mpeg4 = extension == ".mov" ? "mov" : "mp4";
  Check(avformat_alloc_output_context2(&file, nullptr, extension == ".mkv" ? "matroska" : mpeg4,
                                       url.c_str()),
        subject_);
  file_.reset(file);
  Check(avio_open(&file->pb, url.c_str(), AVIO_FLAG_WRITE), subject_);
  if (!IsMatroska()) {
    // QuickTime's own tags, such as a phone's place and time, fit only the newer kind of metadata.
    const bool keyed =
        av_dict_get(source.metadata, "com.", nullptr, AV_DICT_IGNORE_SUFFIX) != nullptr;
    av_opt_set(file->priv_data, "movflags",
               keyed ? "+faststart+prefer_icc+use_metadata_tags" : "+faststart+prefer_icc", 0);
    file->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // This allows MP4's stereo box.
  }
  CopyTags(source.metadata, &file->metadata);
  CopyChapters(source, stretch, *file);
}

AVStream& Muxer::Add(const AVStream& source) {
  AVStream* track = avformat_new_stream(file_.get(), nullptr);
  if (track == nullptr) throw std::bad_alloc();
  track->time_base = source.time_base;
  track->disposition = source.disposition;
  CopyTags(source.metadata, &track->metadata);
  return *track;
}

AVStream& Muxer::AddCopy(const AVStream& source) {
  AVStream& track = Add(source);
  Check(avcodec_parameters_copy(track.codecpar, source.codecpar), subject_);
  track.codecpar->codec_tag = 0;  // Codec tags differ between containers.
  return track;
}

AVStream& Muxer::AddEncoded(const AVStream& source, AVCodecContext& encoder) {
  Check(avcodec_open2(&encoder, nullptr, nullptr),
        absl::StrCat("starting the encoder ", encoder.codec->name));
  AVStream& track = Add(source);
  Check(avcodec_parameters_from_context(track.codecpar, &encoder), subject_);
  track.time_base = encoder.time_base;
  track.sample_aspect_ratio = encoder.sample_aspect_ratio;
  return track;
}

void Muxer::Start() { Check(avformat_write_header(file_.get(), nullptr), subject_); }

void Muxer::Write(AVPacket& packet, AVRational time_base, const AVStream& track) {
  av_packet_rescale_ts(&packet, time_base, track.time_base);
  packet.stream_index = track.index;
  const std::scoped_lock lock(mutex_);
  Check(av_interleaved_write_frame(file_.get(), &packet), subject_);
}

void Muxer::Encode(const AVFrame* frame, AVCodecContext& encoder, const AVStream& track) {
  EncodeEach(encoder, frame, [&](AVPacket& packet) { Write(packet, encoder.time_base, track); });
}

void Muxer::Finish(Outputs& outputs, const Origin& origin) {
  Check(av_write_trailer(file_.get()), subject_);
  Check(avio_closep(&file_->pb), subject_);
  Check(Sync(draft_.partial().hidden()));
  Check(outputs.Commit(draft_, origin));
}

}  // namespace fathom
