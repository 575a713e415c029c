#pragma once

#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kSurroundings = 9;

// For each patch, the mean of `patches` over each of its surroundings, side by side: the patches
// just above, just below, to the left and to the right; a wide window; the column above and the
// column below; the row; and the whole image. An area that leaves the frame keeps its last row or
// column.
void MeanOverSurroundings(const MatrixRef& patches, Eigen::Ref<Matrix> out);

}  // namespace fathom
