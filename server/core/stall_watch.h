#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include "server/core/caller.h"

namespace fathom {

// Times one wait for a client. The class is thread-safe and takes no lock.
class StallTimer {
 public:
  void Start() { start_ = Clock::now(); }
  void Stop() { start_ = Clock::time_point::max(); }

  // Returns a negative value while the timer is stopped.
  double Seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_.load()).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> start_ = Clock::time_point::max();
};

// Cancels calls whose clients keep them waiting. The class is thread-safe. Cancelling may run a
// call's own code, so a call must hold no lock when it uses the StallWatch.
class StallWatch {
 public:
  void Watch(Caller& call, const StallTimer& timer) {
    const std::scoped_lock lock(mutex_);
    timers_[&call] = &timer;
  }

  // Stops watching `call`. Call this before the Caller or its timer is destroyed.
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
