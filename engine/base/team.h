// Lets one request spread over the cores that no other request of the process is using.
#pragma once

#include <memory>

#include <absl/functional/function_ref.h>
#include <opencv2/core/types.hpp>

namespace fathom {

// While a Team lives, its thread counts as busy, and Spread() may start helpers for that thread. A
// helper leaves as soon as the process has more than `threads` busy threads, and none outlives its
// Team. A Team does nothing on a thread that already has one.
class Team {
 public:
  // `threads` is held to the CPUs that the process may use, and 0 stands for all of them.
  explicit Team(int threads = 0);
  ~Team();

  class Members;

 private:
  const std::unique_ptr<Members> members_;
};

// Returns the number of threads that Spread() could use just now.
int SpreadWidth();

// Calls `work` for 0..count-1, and waits. The calling thread takes 0, and shares the rest with any
// helpers. `work` may call Spread() too. An exception is thrown again here.
void Spread(int count, absl::FunctionRef<void(int)> work);

// Cuts 0..count-1 into runs, and spreads them. Each run starts at a multiple of `step`, which
// should be enough work to be worth handing over. The cuts vary, so results must not depend on
// them.
void SpreadRuns(int count, int step, absl::FunctionRef<void(int first, int size)> work);

// Spreads the rows of a picture, for work that takes about a nanosecond a pixel or more.
void SpreadRows(cv::Size size, absl::FunctionRef<void(cv::Range rows)> work);

}  // namespace fathom
