#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "engine/stream/depth_stream.h"

namespace fathom {

// Holds the temporal state of open streams between frames. Over its limit, the cache evicts the
// least recently used state, so idle streams never block other calls. The class is thread-safe.
class ShotCache {
 public:
  explicit ShotCache(int64_t bytes) : limit_(bytes) {}

  // Stores a call's state, and returns the number of entries evicted. `call` must have no entry
  // yet.
  int Put(const void* call, std::unique_ptr<DepthStream> stream, int64_t bytes);

  // Removes and returns the call's entry, or null if it has none.
  std::unique_ptr<DepthStream> Take(const void* call);

  int64_t bytes() const;

 private:
  struct Entry {
    const void* call;
    std::unique_ptr<DepthStream> stream;
    int64_t bytes;
  };

  const int64_t limit_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // The least recently used entry comes first.
  int64_t bytes_ = 0;
};

}  // namespace fathom
