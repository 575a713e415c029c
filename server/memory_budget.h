#pragma once

#include <atomic>
#include <cstdint>

namespace fathom {

// The memory that admitted requests may need together. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t bytes) : limit_(bytes) {}

  // A request may exceed the limit if it is alone, or it could never be served. It has `held`.
  [[nodiscard]] bool TryTake(int64_t bytes, int64_t held = 0) {
    int64_t taken = taken_;
    while (taken == held || taken + bytes <= limit_) {
      if (taken_.compare_exchange_weak(taken, taken + bytes)) return true;
    }
    return false;
  }

  void Return(int64_t bytes) { taken_ -= bytes; }

 private:
  const int64_t limit_;
  std::atomic<int64_t> taken_ = 0;
};

}  // namespace fathom
