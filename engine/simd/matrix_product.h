// The kernel behind engine/simd/matrix.h.
#pragma once

#include <cstdint>

namespace fathom {

// Steps count floats.
struct ProductOperands {
  const float* a;
  int64_t a_row_step;
  int64_t a_column_step;
  const float* b;
  int64_t b_row_step;
  float* out;
  int64_t out_row_step;
  int64_t rows;
  int64_t inner;
  int64_t columns;
};

void MatrixProduct(const ProductOperands& operands);

}  // namespace fathom
