// Sound and subtitles on their way from one file to the other.
#pragma once

#include <memory>
#include <vector>

#include "video/muxer.h"

namespace fathom {

// Each track is copied or, if players would not take it in the new container, converted, which is
// said on standard error. One that can be neither is an error. One thread calls it at a time.
class Tracks {
 public:
  class Track;

  Tracks(const AVFormatContext& source, const Stretch& stretch, Muxer& muxer);
  ~Tracks();

  void Take(AVPacket& packet);
  void Finish();

 private:
  const AVFormatContext& source_;
  const Stretch stretch_;
  std::vector<std::unique_ptr<Track>> tracks_;  // By the source's index; null for other kinds.
};

}  // namespace fathom
