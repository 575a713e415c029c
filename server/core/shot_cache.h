#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "engine/stream/depth_stream.h"

namespace fathom {

// What open streams remember of their shots between two frames. Over its limit, the streams that
// have been idle for longest forget, so no number of idle streams keeps another call out.
// Thread-safe.
class ShotCache {
 public:
  explicit ShotCache(int64_t bytes) : limit_(bytes) {}

  // Returns how many other streams had to forget. `call` has no entry yet.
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
  std::list<Entry> entries_;  // Least recently used first.
  int64_t bytes_ = 0;
};

}  // namespace fathom
