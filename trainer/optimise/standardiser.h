#pragma once

#include "engine/stages/stack/network.h"

namespace fathom {

// Scales inputs to zero mean and unit variance for training. FoldInto() then merges the scaling
// into the first layer, so that the trained network takes raw inputs.
class Standardiser {
 public:
  // A floor on the variance keeps an input that hardly varied in training from dominating later.
  explicit Standardiser(const Matrix& sample)
      : mean_(sample.colwise().mean()),
        scale_(((sample.rowwise() - mean_).colwise().squaredNorm().array() / sample.rows() + 1e-3f)
                   .rsqrt()) {}

  auto Apply(const auto& row) const { return (row - mean_).cwiseProduct(scale_); }

  auto Stretch(const auto& row) const { return row.cwiseProduct(scale_); }

  // Undoes FoldInto(), so that the layer takes standardised inputs again.
  void UnfoldFrom(Layer& layer) const {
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
