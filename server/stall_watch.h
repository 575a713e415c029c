#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include <grpcpp/server_context.h>

namespace fathom {

// Ends calls whose clients hold memory and do nothing. Thread-safe.
class StallWatch {
 public:
  // Starts a call's clock, or starts it again.
  void Touch(grpc::CallbackServerContext& call) {
    const std::scoped_lock lock(mutex_);
    touched_[&call] = Clock::now();
  }

  // Before the call's context goes.
  void Forget(grpc::CallbackServerContext& call) {
    const std::scoped_lock lock(mutex_);
    touched_.erase(&call);
  }

  void CancelOlderThan(std::chrono::duration<double> age) {
    const std::scoped_lock lock(mutex_);
    std::vector<grpc::CallbackServerContext*> stalled;
    for (const auto& [call, time] : touched_) {
      if (Clock::now() - time > age) stalled.push_back(call);
    }
    for (grpc::CallbackServerContext* call : stalled) {
      if (touched_.erase(call) > 0) call->TryCancel();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::recursive_mutex mutex_;  // Cancelling may end the call on this very thread.
  std::map<grpc::CallbackServerContext*, Clock::time_point> touched_;
};

}  // namespace fathom
