// A hidden file beside an unfinished film, which holds the video packets that have been encoded so
// far. An interrupted MP4 can't be read, so the next run takes them from here.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>

#include "client/video/deleted_on_signal.h"
#include "client/video/ffmpeg.h"
#include "engine/base/files.h"

namespace fathom {

class Journal {
 public:
  // `settings` is a checksum of all that the packets depend on; a journal of other settings is
  // begun anew. `partial` is this run's unfinished film, which the next deletes if this one can't.
  Journal(const fs::path& film, uint32_t settings, const fs::path& partial);
  // Deletes the file, unless it holds something to resume from.
  ~Journal();

  // Passes on the packets before the last intact key frame, and returns that frame's time.
  // Appending goes on from there. Returns nothing if there are no such packets.
  std::optional<int64_t> Replay(const std::function<void(AVPacket&)>& take);

  void Append(const AVPacket& packet);
  void Discard() { useless_.emplace(path_); }

 private:
  // Returns null at the end, and at a record that is cut short or damaged.
  Owned<AVPacket> Read();
  void Require(bool done) const;

  const fs::path path_;
  const std::unique_ptr<FILE, int (*)(FILE*)> file_;
  std::optional<DeletedOnSignal> useless_;
  bool has_packets_ = false;
};

}  // namespace fathom
