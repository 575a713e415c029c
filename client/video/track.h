// A Track copies or converts one audio or subtitle track into the output file.
#pragma once

#include <memory>

#include "client/video/muxer.h"

namespace fathom {

class Track {
 public:
  virtual ~Track() = default;
  // Returns false if the packet was damaged, in which case it is left out.
  virtual bool Take(AVPacket& packet) = 0;
  virtual void Finish() {}
};

inline bool FitsAac(int channels) { return channels <= 8; }

// Converts sound to AAC or, if it has too many channels for that, to PCM.
std::unique_ptr<Track> ConvertSound(const AVStream& source, Muxer& muxer);

// Converts subtitles to the container's own text format.
std::unique_ptr<Track> SubtitlesToText(const AVStream& source, Muxer& muxer);

}  // namespace fathom
