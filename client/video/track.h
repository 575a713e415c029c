// The ways in which a sound or subtitle track gets into the new file.
#pragma once

#include <memory>

#include "client/video/muxer.h"

namespace fathom {

class Track {
 public:
  virtual ~Track() = default;
  // False if the packet was damaged, and is left out.
  virtual bool Take(AVPacket& packet) = 0;
  virtual void Finish() {}
};

std::unique_ptr<Track> SoundToAac(const AVStream& source, Muxer& muxer);

// To the container's own text format.
std::unique_ptr<Track> SubtitlesToText(const AVStream& source, Muxer& muxer);

}  // namespace fathom
