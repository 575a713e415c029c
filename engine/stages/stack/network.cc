#include "engine/stages/stack/network.h"

#include <limits>

#include "engine/base/team.h"

namespace fathom {

bool Layer::Accepts(int inputs) const {
  return weights.rows() == inputs && weights.cols() == bias.size() && weights.allFinite() &&
         bias.allFinite();
}

Matrix Layer::Apply(const MatrixRef& inputs, bool rectify) const {
  constexpr int kProductsToShare = 1 << 20;
  Matrix outputs(inputs.rows(), weights.cols());
  const float floor = rectify ? 0 : std::numeric_limits<float>::lowest();
  const int step =
      kProductRowStep * (1 + kProductsToShare / (1 + kProductRowStep * weights.size()));
  SpreadRuns(inputs.rows(), step, [&](int first, int count) {
    MultiplyInto(inputs.middleRows(first, count), weights, outputs.middleRows(first, count));
    for (int row = first; row < first + count; ++row)
      outputs.row(row) = (outputs.row(row) + bias).cwiseMax(floor);
  });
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
