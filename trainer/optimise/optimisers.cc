#include "trainer/optimise/optimisers.h"

#include <cmath>

namespace fathom {
namespace {

bool IsWeights(int index) { return index % 2 == 0; }

template <class LayerType>
auto Tensor(std::span<LayerType> layers, int index) {
  using Array =
      std::conditional_t<std::is_const_v<LayerType>, const Eigen::ArrayXf, Eigen::ArrayXf>;
  auto& layer = layers[index / 2];
  return IsWeights(index) ? Eigen::Map<Array>(layer.weights.data(), layer.weights.size())
                          : Eigen::Map<Array>(layer.bias.data(), layer.bias.size());
}

PerParameter Filled(std::span<const Layer> layers, float value) {
  PerParameter arrays(2 * layers.size());
  for (int i = 0; i < 2 * layers.size(); ++i)
    arrays[i].setConstant(Tensor(layers, i).size(), value);
  return arrays;
}

}  // namespace

Adam::Adam(std::span<const Layer> layers, float weight_decay)
    : weight_decay_(weight_decay), means_(Filled(layers, 0)), squares_(Filled(layers, 0)) {}

void Adam::Step(std::span<const Layer> gradient, float rate, std::span<Layer> layers) {
  constexpr float kBeta1 = 0.9f;
  constexpr float kBeta2 = 0.99f;
  // Keeps a dead unit's averages from decaying into denormals, which are slow.
  constexpr float kTiny = 1e-16f;
  ++steps_;
  const float step =
      rate * std::sqrt(1 - std::pow(kBeta2, steps_)) / (1 - std::pow(kBeta1, steps_));
  for (int i = 0; i < 2 * layers.size(); ++i) {
    means_[i] = kBeta1 * means_[i] + (1 - kBeta1) * Tensor(gradient, i) + kTiny;
    squares_[i] = kBeta2 * squares_[i] + (1 - kBeta2) * Tensor(gradient, i).square() + kTiny;
    const float kept = IsWeights(i) ? 1 - rate * weight_decay_ : 1;
    Tensor(layers, i) = kept * Tensor(layers, i) - step * means_[i] * squares_[i].rsqrt();
  }
}

Rprop::Rprop(std::span<const Layer> layers)
    : steps_(Filled(layers, 3e-3f)), last_(Filled(layers, 0)) {}

void Rprop::Step(std::span<const Layer> gradient, std::span<Layer> layers) {
  for (int i = 0; i < 2 * layers.size(); ++i) {
    const Eigen::ArrayXf agreement = Tensor(gradient, i).sign() * last_[i];
    steps_[i] = (agreement > 0)
                    .select(steps_[i] * 1.2f, (agreement < 0).select(steps_[i] * 0.5f, steps_[i]));
    steps_[i] = steps_[i].min(0.1f).max(1e-6f);
    last_[i] = (agreement < 0).select(0, Tensor(gradient, i).sign());
    Tensor(layers, i) -= steps_[i] * last_[i];
  }
}

}  // namespace fathom
