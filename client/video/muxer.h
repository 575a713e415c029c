#pragma once

#include <mutex>

#include "client/video/ffmpeg.h"
#include "client/video/reader.h"
#include "engine/io/results/outputs.h"

namespace fathom {

// The file that is written. It has its name only once it is finished, and leaves nothing behind on
// a failure, SIGINT, SIGTERM or SIGHUP. There is one at a time.
class Muxer {
 public:
  // Takes over the title, other tags and chapters of `source`.
  Muxer(const fs::path& path, const AVFormatContext& source, const Stretch& stretch);
  ~Muxer();

  bool IsMatroska() const;
  const AVOutputFormat& format() const { return *file_->oformat; }

  // A track with the language, title and flags of `source`.
  AVStream& AddCopy(const AVStream& source);
  // The same, for what `encoder` gives, which this opens.
  AVStream& AddEncoded(const AVStream& source, AVCodecContext& encoder);

  void Start();
  // Between Start() and Finish(), these two are thread-safe. A null `frame` drains the encoder.
  void Write(AVPacket& packet, AVRational time_base, const AVStream& track);
  void Encode(const AVFrame* frame, AVCodecContext& encoder, const AVStream& track);
  void Finish(Outputs& outputs);

 private:
  AVStream& Add(const AVStream& source);

  const std::string subject_;
  const Draft draft_;
  Owned<AVFormatContext> file_;
  std::mutex mutex_;
};

}  // namespace fathom
