#pragma once

namespace fathom {

// Keeps our kernels and oneDNN's from using anything later, to measure what older CPUs get. Call it
// before either has run.
void LimitToAvx2();

}  // namespace fathom
