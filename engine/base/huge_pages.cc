#include "engine/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

#include <opencv2/core.hpp>

namespace fathom {
namespace {

constexpr size_t kHugePage = 2 << 20;

class HugePageAllocator final : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    cv::UMatData* block = usual_->allocate(dims, sizes, type, data, step, flags, usage);
    if (data == nullptr) AskForHugePages(block->data, block->size);
    return block;
  }
  bool allocate(cv::UMatData* block, cv::AccessFlag flags,
                cv::UMatUsageFlags usage) const override {
    return usual_->allocate(block, flags, usage);
  }
  void deallocate(cv::UMatData* block) const override { usual_->deallocate(block); }

 private:
  const cv::MatAllocator* usual_ = cv::Mat::getStdAllocator();
};

}  // namespace

void AskForHugePages(void* memory, size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

void PutImagesOnHugePages() {
  static auto* const kAllocator = new HugePageAllocator;  // It outlives every static image.
  cv::Mat::setDefaultAllocator(kAllocator);
}

}  // namespace fathom
