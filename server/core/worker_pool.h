#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace fathom {

// A fixed number of threads behind a bounded first-in, first-out queue. Thread-safe.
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

  // Accepts no more, and finishes every job that it has. One thread calls it.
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
  int counted_ = 0;  // The jobs, waiting or running, that count against `capacity_`.
  bool draining_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace fathom
