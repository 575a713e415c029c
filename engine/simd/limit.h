#pragma once

namespace fathom {

// Restricts our kernels to AVX2, to measure performance on older CPUs. Call this
// before any kernel has run.
void LimitToAvx2();
bool IsLimitedToAvx2();

}  // namespace fathom
