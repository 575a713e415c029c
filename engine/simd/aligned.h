#pragma once

#include <cstdint>
#include <new>

#include <hwy/aligned_allocator.h>

namespace fathom {

constexpr int RoundUp(int count, int step) { return (count + step - 1) / step * step; }

// Owns uninitialised values that start on a cache line. Eigen's matrices do not, which would split
// each load of a wide vector in two.
template <class T>
class Aligned {
 public:
  explicit Aligned(int64_t count) : values_(hwy::AllocateAligned<T>(count)) {
    if (values_ == nullptr) throw std::bad_alloc();
  }

  T* At(int64_t index = 0) const { return values_.get() + index; }

 private:
  hwy::AlignedFreeUniquePtr<T[]> values_;  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace fathom
