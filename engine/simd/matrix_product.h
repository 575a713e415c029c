// The float matrix multiplication kernel behind engine/simd/matrix.h.
//
// oneDNN's sgemm is as fast at these sizes (measured with AVX2), but its first call spends about 23
// ms generating code, several times as long as a whole `fast` request.
#pragma once

#include <cstdint>

namespace fathom {

// Rows are multiplied fastest in multiples of this.
inline constexpr int kProductRowStep = 6;

// Describes out = a * b, where `a` is rows x inner and `b` is inner x columns. The steps are
// strides, counted in floats.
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
