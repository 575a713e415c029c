#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace fathom {

// A fixed number of threads behind a bounded first-in, first-out queue. Thread-safe.
class WorkerPool {
 public:
  // Up to `queue_limit` jobs wait beyond those that are running.
  WorkerPool(int threads, int queue_limit);

  // Finishes every job that was accepted.
  ~WorkerPool();

  // False, at once, if the queue is full.
  [[nodiscard]] bool TrySubmit(std::function<void()> job);

 private:
  void Work();

  const int capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  int running_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

}  // namespace fathom
