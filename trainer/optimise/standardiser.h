#pragma once

#include "engine/stages/stack/network.h"

namespace fathom {

// Training sees inputs of zero mean and unit deviation. Its result takes them as they come.
class Standardiser {
 public:
  // The floor keeps an input that hardly varied in training from swamping the rest later.
  explicit Standardiser(const Matrix& sample)
      : mean_(sample.colwise().mean()),
        scale_(((sample.rowwise() - mean_).colwise().squaredNorm().array() / sample.rows() + 1e-3f)
                   .rsqrt()) {}

  auto Apply(const auto& row) const { return (row - mean_).cwiseProduct(scale_); }

  auto Stretch(const auto& row) const { return row.cwiseProduct(scale_); }

  // The reverse of FoldInto().
  void TakeOutOf(Layer& layer) const {
    layer.bias += Multiply(mean_, layer.weights);
    layer.weights = scale_.cwiseInverse().asDiagonal() * layer.weights;
  }

  void FoldInto(Layer& layer) const {
    layer.weights = scale_.asDiagonal() * layer.weights;
    layer.bias -= Multiply(mean_, layer.weights);
  }

 private:
  RowVector mean_;
  RowVector scale_;
};

}  // namespace fathom
