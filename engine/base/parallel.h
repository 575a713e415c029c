#pragma once

#include <absl/functional/function_ref.h>

namespace fathom {

// The CPUs that this process may run on.
int AvailableCpus();

// Calls `work` for 0..count-1 on `threads` threads, in no fixed order, and waits. An exception
// stops the loop and is thrown again here.
void ParallelFor(int count, absl::FunctionRef<void(int)> work, int threads = AvailableCpus());

}  // namespace fathom
