#pragma once

#include <cstdint>
#include <span>

#include "engine/simd/matrix.h"

namespace fathom {

// `errors` has a row for each of `pairs`, and a column for each candidate. Returns the candidate
// with the lowest error if it beats candidate 0 by more than chance would, and otherwise 0.
int ClearlyBest(const Matrix& errors, std::span<const int> pairs,
                std::span<const int32_t> scene_of_pair);

}  // namespace fathom
