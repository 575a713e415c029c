#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include "server/core/caller.h"

namespace fathom {

// Times one wait for a client. Thread-safe, and takes no lock.
class StallTimer {
 public:
  void Start() { start_ = Clock::now(); }
  void Stop() { start_ = Clock::time_point::max(); }

  // Negative while it is stopped.
  double Seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_.load()).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> start_ = Clock::time_point::max();
};

// Ends calls whose clients keep them waiting. Thread-safe. Cancelling may run a call's own code, so
// a call holds no lock while it calls this.
class StallWatch {
 public:
  void Watch(Caller& call, const StallTimer& timer) {
    const std::scoped_lock lock(mutex_);
    timers_[&call] = &timer;
  }

  // Before the call's Caller or its timer goes.
  void Forget(Caller& call) {
    const std::scoped_lock lock(mutex_);
    timers_.erase(&call);
  }

  void CancelAfter(double seconds) {
    const std::scoped_lock lock(mutex_);
    std::vector<Caller*> stalled;
    for (const auto& [call, timer] : timers_) {
      if (timer->Seconds() > seconds) stalled.push_back(call);
    }
    for (Caller* call : stalled) {
      if (timers_.erase(call) > 0) call->Cancel();
    }
  }

 private:
  std::recursive_mutex mutex_;  // Cancelling may end the call on this very thread.
  std::map<Caller*, const StallTimer*> timers_;
};

}  // namespace fathom
