#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace fathom {

// Runs jobs on a fixed number of threads, from a bounded FIFO queue. The class is thread-safe.
class WorkerPool {
 public:
  enum class Submitted : uint8_t { kYes, kFull, kDraining };

  // A job is told whether others wait behind it.
  using Job = std::function<void(bool others_wait)>;

  // Up to `queue_limit` jobs wait beyond those that are running.
  WorkerPool(int threads, int queue_limit);
  ~WorkerPool() { Drain(); }

  // Returns at once. A job that is `already_admitted` is never refused for a full queue, and
  // takes no other job's place in it.
  [[nodiscard]] Submitted TrySubmit(Job job, bool already_admitted = false);

  // Stops accepting jobs, and finishes those already accepted. Only one thread may call this.
  void Drain();

 private:
  struct Entry {
    Job job;
    bool counted;
  };

  void Work();

  const int capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> queue_;
  int counted_ = 0;  // This many waiting or running jobs count against `capacity_`.
  bool draining_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace fathom
