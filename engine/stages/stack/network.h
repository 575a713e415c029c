#pragma once

#include <array>

#include "engine/simd/matrix.h"

namespace fathom {

// A fully connected layer. Each row of an input or output matrix is one example.
struct Layer {
  Matrix weights;  // One row per input, and one column per output.
  RowVector bias;

  bool Accepts(int inputs) const;
  Matrix Apply(const MatrixRef& inputs, bool rectify) const;
};

// A multilayer perceptron with two hidden ReLU layers and one linear output.
struct Network {
  std::array<Layer, 3> layers;

  bool empty() const { return layers[0].weights.size() == 0; }
  bool Accepts(int inputs) const;

  Matrix LastHidden(const MatrixRef& inputs) const;
  Eigen::VectorXf Output(const MatrixRef& last_hidden) const;
  Eigen::VectorXf Predict(const MatrixRef& inputs) const { return Output(LastHidden(inputs)); }
};

}  // namespace fathom
