#include "server/core/worker_pool.h"

#include <utility>

namespace fathom {

WorkerPool::WorkerPool(int threads, int queue_limit) : capacity_(threads + queue_limit) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

void WorkerPool::Drain() {
  {
    const std::scoped_lock lock(mutex_);
    draining_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

WorkerPool::Submitted WorkerPool::TrySubmit(Job job, bool already_admitted) {
  {
    const std::scoped_lock lock(mutex_);
    if (draining_) return Submitted::kDraining;
    if (!already_admitted && counted_ >= capacity_) return Submitted::kFull;
    queue_.push_back({std::move(job), !already_admitted});
    counted_ += !already_admitted;
  }
  changed_.notify_one();
  return Submitted::kYes;
}

void WorkerPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return draining_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const Entry entry = std::move(queue_.front());
    queue_.pop_front();
    const bool others_wait = !queue_.empty();
    lock.unlock();
    entry.job(others_wait);
    lock.lock();
    counted_ -= entry.counted;
  }
}

}  // namespace fathom
