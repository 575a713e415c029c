#pragma once

#include <absl/functional/function_ref.h>

namespace fathom {

// Returns the number of CPUs that this process may use.
int AvailableCpus();

// Calls `work` for 0..count-1 on `threads` threads, in no fixed order, and waits. An exception
// stops the loop and is thrown again here.
void ParallelFor(int count, absl::FunctionRef<void(int)> work, int threads = AvailableCpus());

}  // namespace fathom
