#include "server/core/shot_cache.h"

#include <algorithm>
#include <utility>

namespace fathom {

int ShotCache::Put(const void* call, std::unique_ptr<DepthStream> stream, int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({call, std::move(stream), bytes});
  bytes_ += bytes;
  int evicted = 0;
  for (; bytes_ > limit_ && entries_.size() > 1; ++evicted) {
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
  return evicted;
}

std::unique_ptr<DepthStream> ShotCache::Take(const void* call) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(entries_, call, &Entry::call);
  if (entry == entries_.end()) return nullptr;
  std::unique_ptr<DepthStream> stream = std::move(entry->stream);
  bytes_ -= entry->bytes;
  entries_.erase(entry);
  return stream;
}

int64_t ShotCache::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

}  // namespace fathom
