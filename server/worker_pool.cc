#include "server/worker_pool.h"

#include <utility>

namespace fathom {

WorkerPool::WorkerPool(int threads, int queue_limit) : capacity_(threads + queue_limit) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

bool WorkerPool::TrySubmit(std::function<void()> job) {
  {
    const std::scoped_lock lock(mutex_);
    if (running_ + queue_.size() >= capacity_) return false;
    queue_.push_back(std::move(job));
  }
  changed_.notify_one();
  return true;
}

void WorkerPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::function<void()> job = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    job();
    lock.lock();
    --running_;
  }
}

}  // namespace fathom
