#pragma once

#include <mutex>

#include "client/video/deleted_on_signal.h"
#include "client/video/ffmpeg.h"
#include "client/video/reader.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// Writes the output file. The file gets its name only when it is finished, and is deleted on a
// failure, SIGINT, SIGTERM or SIGHUP. Only one Muxer may exist at a time.
class Muxer {
 public:
  // Copies the title, other tags and chapters of `source`.
  Muxer(const fs::path& path, const AVFormatContext& source, const Stretch& stretch);

  const fs::path& hidden() const { return draft_.partial().hidden(); }
  bool IsMatroska() const { return std::string_view(format().name) == "matroska"; }
  bool IsQuickTime() const { return std::string_view(format().name) == "mov"; }
  const AVOutputFormat& format() const { return *file_->oformat; }

  // Adds a track with the codec, language, title and flags of `source`.
  AVStream& AddCopy(const AVStream& source);
  // Opens `encoder`, and adds a track for its output with the language, title and flags of
  // `source`.
  AVStream& AddEncoded(const AVStream& source, AVCodecContext& encoder);

  void Start();
  // Between Start() and Finish(), these two are thread-safe. A null `frame` drains the encoder.
  void Write(AVPacket& packet, AVRational time_base, const AVStream& track);
  void Encode(const AVFrame* frame, AVCodecContext& encoder, const AVStream& track);
  void Finish(Outputs& outputs, const Origin& origin);

 private:
  AVStream& Add(const AVStream& source);

  const std::string subject_;
  const Draft draft_;
  const DeletedOnSignal deleted_{hidden()};
  Owned<AVFormatContext> file_;
  std::mutex mutex_;
};

}  // namespace fathom
