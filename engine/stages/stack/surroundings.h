#pragma once

#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kSurroundings = 9;

// Writes, for each patch, the means of `patches` over nine surrounding areas, side by side: just
// above, just below, left and right; a wide window; the column above and the column below; the row;
// and the whole image. An area outside the frame is clamped to the frame's edge row or column.
void MeanOverSurroundings(const MatrixRef& patches, Eigen::Ref<Matrix> out);

}  // namespace fathom
