#include "engine/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

#include <opencv2/core.hpp>

namespace fathom {
namespace {

void AdviseHugePages(void* data, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  // Smaller buffers are reused by the allocator, and so are seldom faulted in.
  if (bytes >= 8 * kHugePage && std::align(kHugePage, kHugePage, data, bytes) != nullptr)
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

class HugePageAllocator final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    cv::UMatData* memory = usual_->allocate(dims, sizes, type, data, step, flags, usage);
    if (data == nullptr) AdviseHugePages(memory->data, memory->size);
    return memory;
  }
  bool allocate(cv::UMatData* memory, cv::AccessFlag flags,
                cv::UMatUsageFlags usage) const override {
    return usual_->allocate(memory, flags, usage);
  }
  void deallocate(cv::UMatData* memory) const override { usual_->deallocate(memory); }

 private:
  const cv::MatAllocator* usual_ = cv::Mat::getStdAllocator();
};

}  // namespace

void UseHugePagesForImages() {
  static auto* const kAllocator = new HugePageAllocator;  // Images may outlive main().
  cv::Mat::setDefaultAllocator(kAllocator);
}

void AssignZeros(size_t bytes, std::string& buffer) {
  buffer.clear();
  buffer.reserve(bytes);
  AdviseHugePages(buffer.data(), bytes);
  buffer.resize(bytes);
}

}  // namespace fathom
