// Sound and subtitles on their way from one file to the other.
#pragma once

#include <memory>
#include <vector>

#include "client/video/track.h"

namespace fathom {

// Each track is copied or, if players would not take it in the new container, converted. That is
// said on standard error, as is sound that nothing can read, which is left out. One thread calls it
// at a time.
class Tracks {
 public:
  Tracks(const AVFormatContext& source, const Stretch& stretch, Muxer& muxer);

  void Take(AVPacket& packet);
  void Finish();

  int damaged_packets() const { return damaged_packets_; }

 private:
  const AVFormatContext& source_;
  const Stretch stretch_;
  std::vector<std::unique_ptr<Track>> tracks_;  // By the source's index; null for other kinds.
  int damaged_packets_ = 0;
};

}  // namespace fathom
