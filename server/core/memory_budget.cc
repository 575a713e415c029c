#include "server/core/memory_budget.h"

#include <algorithm>

#include <absl/cleanup/cleanup.h>

namespace fathom {

void MemoryBudget::Lease::KeepForReply(int64_t bytes) {
  const std::scoped_lock lock(budget_.mutex_);
  bytes = std::min(bytes, bytes_);
  if (!overdraft_) {
    budget_.within_limit_ -= bytes_ - bytes;
  } else if (bytes == 0 || budget_.within_limit_ + bytes <= budget_.limit_) {
    budget_.within_limit_ += bytes;
    budget_.overdraft_ = nullptr;
    budget_.overdraft_unread_since_.reset();
    overdraft_ = false;
  } else {
    budget_.overdraft_unread_since_ = Clock::now();
  }
  bytes_ = bytes;
  budget_.changed_.notify_all();
}

std::unique_ptr<MemoryBudget::Lease> MemoryBudget::Grant(int64_t bytes, int64_t limit,
                                                         bool may_overdraw) {
  const bool fits = within_limit_ + bytes <= limit;
  if (!fits && (!may_overdraw || overdraft_ != nullptr)) return nullptr;
  std::unique_ptr<Lease> lease(new Lease(*this, bytes, !fits));
  if (fits) {
    within_limit_ += bytes;
  } else {
    overdraft_ = lease.get();
  }
  return lease;
}

std::unique_ptr<MemoryBudget::Lease> MemoryBudget::TryTake(int64_t bytes, bool priority) {
  const std::scoped_lock lock(mutex_);
  return Grant(bytes, priority ? 2 * limit_ : limit_, waiting_.empty());
}

std::unique_ptr<MemoryBudget::Lease> MemoryBudget::Take(
    int64_t bytes, std::chrono::milliseconds max_wait_for_reader) {
  std::unique_lock lock(mutex_);
  const auto place = waiting_.insert(waiting_.end(), bytes);
  const absl::Cleanup leave = [&] {
    waiting_.erase(place);
    changed_.notify_all();
  };
  while (true) {
    if (auto lease = Grant(bytes, limit_, place == waiting_.begin())) return lease;
    if (!overdraft_unread_since_) {
      changed_.wait(lock);
      continue;
    }
    const Clock::time_point give_up = *overdraft_unread_since_ + max_wait_for_reader;
    if (Clock::now() >= give_up) return nullptr;
    changed_.wait_until(lock, give_up);
  }
}

int64_t MemoryBudget::taken() const {
  const std::scoped_lock lock(mutex_);
  return within_limit_ + (overdraft_ != nullptr ? overdraft_->bytes_ : 0);
}

}  // namespace fathom
