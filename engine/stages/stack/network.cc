#include "engine/stages/stack/network.h"

#include <limits>

namespace fathom {

bool Layer::Accepts(int inputs) const {
  return weights.rows() == inputs && weights.cols() == bias.size() && weights.allFinite() &&
         bias.allFinite();
}

Matrix Layer::Apply(const MatrixRef& inputs, bool rectify) const {
  Matrix outputs = Multiply(inputs, weights);
  const float floor = rectify ? 0 : std::numeric_limits<float>::lowest();
  for (int row = 0; row < outputs.rows(); ++row)
    outputs.row(row) = (outputs.row(row) + bias).cwiseMax(floor);
  return outputs;
}

bool Network::Accepts(int inputs) const {
  for (const Layer& layer : layers) {
    if (!layer.Accepts(inputs)) return false;
    inputs = layer.bias.size();
  }
  return inputs == 1;
}

Matrix Network::LastHidden(const MatrixRef& inputs) const {
  return layers[1].Apply(layers[0].Apply(inputs, true), true);
}

Eigen::VectorXf Network::Output(const MatrixRef& last_hidden) const {
  return layers[2].Apply(last_hidden, false);
}

}  // namespace fathom
