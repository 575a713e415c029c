// Sleeps and periodic tasks that a std::stop_token can interrupt.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace fathom {

// Sleeps for `seconds` and returns true, or returns false as soon as a stop is requested.
inline bool SleepUnlessStopped(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                                 [&] { return stop.stop_requested(); });
}

// Calls `task` after each pause of `seconds`, for as long as the returned thread lives.
template <class Task>
[[nodiscard]] std::jthread RunEvery(double seconds, Task task) {
  return std::jthread([seconds, task = std::move(task)](const std::stop_token& stop) mutable {
    while (SleepUnlessStopped(seconds, stop)) task();
  });
}

}  // namespace fathom
