#pragma once

#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kCorrelationAxes = 6;

// `sites` and `targets` have a column for each point, whose first kCorrelationAxes rows are its
// coordinates. Returns exp(-distance), with a row for each site and a column for each target.
Matrix ExponentialCorrelation(const MatrixRef& sites, const MatrixRef& targets);

}  // namespace fathom
