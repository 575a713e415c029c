// Row-major Eigen matrices, multiplied with the widest vectors that the CPU has. Eigen's own
// product is fixed at compile time to the baseline instruction set.
#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>

#include "engine/simd/matrix_product.h"

namespace fathom {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowVector = Eigen::RowVectorXf;
using MatrixRef = Eigen::Ref<const Matrix>;

// Views the pixels of a continuous plane as an Eigen array, for arithmetic without temporaries.
inline Eigen::Map<Eigen::ArrayXf> Flat(const cv::Mat1f& plane) {
  return {reinterpret_cast<float*>(plane.data), int64_t{plane.rows} * plane.cols};
}

// Computes out = a * b. `a` may be any matrix stored in memory, including a transposed view.
template <class A>
void MultiplyInto(const A& a, const MatrixRef& b, Eigen::Ref<Matrix> out) {
  MatrixProduct({.a = a.data(),
                 .a_row_step = a.rowStride(),
                 .a_column_step = a.colStride(),
                 .b = b.data(),
                 .b_row_step = b.outerStride(),
                 .out = out.data(),
                 .out_row_step = out.outerStride(),
                 .rows = a.rows(),
                 .inner = a.cols(),
                 .columns = b.cols()});
}

template <class A>
Matrix Multiply(const A& a, const MatrixRef& b) {
  Matrix out(a.rows(), b.cols());
  MultiplyInto(a, b, out);
  return out;
}

}  // namespace fathom
