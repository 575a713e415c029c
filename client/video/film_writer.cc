#include "client/video/film_writer.h"

#include <absl/strings/str_format.h>

#include "common/run.h"
#include "engine/base/checksums.h"

namespace fathom {
namespace {

uint32_t ChecksumOf(const Film& film, std::string_view settings, std::string_view header) {
  const VideoFlags& flags = film.flags;
  return Crc32c(absl::StrFormat("%d %a %a %a %s %a %d %s %s", film.origin.image_crc32c,
                                flags.start_seconds, flags.end_seconds, flags.crf, flags.preset,
                                flags.frame_rate, flags.no_stereo_flag, settings, header));
}

}  // namespace

FilmWriter::FilmWriter(VideoReader& source, const Film& film, const PictureFormat& format,
                       std::string_view settings)
    : source_(source),
      film_(film),
      muxer_(film.out, source.file(), source.stretch()),
      encoder_(source, format, film.flags, muxer_),
      tracks_(source.file(), source.stretch(), /*subtitles=*/!film.grey, muxer_),
      journal_(film.out, ChecksumOf(film, settings, encoder_.header()), muxer_.hidden()) {
  muxer_.Start();
  Resume();
}

// The source is read in step with the journal, so that the tracks stay interleaved.
void FilmWriter::Resume() {
  const std::optional<int64_t> pts = journal_.Replay([this](AVPacket& packet) {
    source_.SkipTo(packet.dts, carry_);
    Mux(packet);
    ++frames_;
  });
  if (!pts) return;
  source_.SkipTo(*pts, carry_);
  PrintProblem(
      absl::StrFormat("Resuming %s at %.1f s", film_.out.string(), source_.SecondsAt(*pts)));
}

void FilmWriter::Mux(AVPacket& packet) {
  // At a variable frame rate, a new encoder's first decoding times may lie before the last one's.
  last_dts_ = packet.dts = std::max(packet.dts, last_dts_ + 1);
  packet.pts = std::max(packet.pts, packet.dts);
  muxer_.Write(packet, source_.video().time_base, encoder_.track());
}

void FilmWriter::Write(const cv::Mat& picture, Timing timing) {
  encoder_.Write(picture, timing, keep_);
  ++frames_;
}

void FilmWriter::Finish(Outputs& outputs) {
  encoder_.Finish(keep_);
  tracks_.Finish();
  muxer_.Finish(outputs, film_.origin);
  journal_.Discard();
}

}  // namespace fathom
