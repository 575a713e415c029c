// Carries the audio and subtitle tracks from the input file to the output file.
#pragma once

#include <memory>
#include <vector>

#include "client/video/track.h"

namespace fathom {

// Copies each track, or converts it if players would not accept it in the new container. Unreadable
// audio is left out. Conversions and omissions are reported on standard error. Only one thread at a
// time may use this class.
class Tracks {
 public:
  Tracks(const AVFormatContext& source, const Stretch& stretch, bool subtitles, Muxer& muxer);

  void Take(AVPacket& packet);
  void Finish();

  int damaged_packets() const { return damaged_packets_; }

 private:
  const AVFormatContext& source_;
  const Stretch stretch_;
  // The index is the source's stream index. Other kinds of stream have null.
  std::vector<std::unique_ptr<Track>> tracks_;
  int damaged_packets_ = 0;
};

}  // namespace fathom
