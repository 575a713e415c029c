#include "trainer/optimisers.h"

#include <cmath>

namespace fathom {
namespace {

constexpr int kParts = std::tuple_size_v<PerParameter>;

bool IsWeights(int part) { return part % 2 == 0; }

template <class NetworkType>
auto Part(NetworkType& network, int part) {
  using Array =
      std::conditional_t<std::is_const_v<NetworkType>, const Eigen::ArrayXf, Eigen::ArrayXf>;
  auto& layer = network.layers[part / 2];
  return IsWeights(part) ? Eigen::Map<Array>(layer.weights.data(), layer.weights.size())
                         : Eigen::Map<Array>(layer.bias.data(), layer.bias.size());
}

PerParameter Filled(const Network& network, float value) {
  PerParameter arrays;
  for (int i = 0; i < kParts; ++i) arrays[i].setConstant(Part(network, i).size(), value);
  return arrays;
}

}  // namespace

Adam::Adam(const Network& network, float weight_decay)
    : weight_decay_(weight_decay), means_(Filled(network, 0)), squares_(Filled(network, 0)) {}

void Adam::Step(const Network& gradient, float rate, Network& network) {
  constexpr float kMeanMemory = 0.9f;
  constexpr float kSquareMemory = 0.99f;
  // Keeps a dead unit's averages from decaying into denormals, which are slow.
  constexpr float kTiny = 1e-16f;
  ++steps_;
  const float step =
      rate * std::sqrt(1 - std::pow(kSquareMemory, steps_)) / (1 - std::pow(kMeanMemory, steps_));
  for (int i = 0; i < kParts; ++i) {
    means_[i] = kMeanMemory * means_[i] + (1 - kMeanMemory) * Part(gradient, i) + kTiny;
    squares_[i] =
        kSquareMemory * squares_[i] + (1 - kSquareMemory) * Part(gradient, i).square() + kTiny;
    const float kept = IsWeights(i) ? 1 - rate * weight_decay_ : 1;
    Part(network, i) = kept * Part(network, i) - step * means_[i] * squares_[i].rsqrt();
  }
}

Rprop::Rprop(const Network& network) : steps_(Filled(network, 3e-3f)), last_(Filled(network, 0)) {}

void Rprop::Step(const Network& gradient, Network& network) {
  for (int i = 0; i < kParts; ++i) {
    const Eigen::ArrayXf agreement = Part(gradient, i).sign() * last_[i];
    steps_[i] = (agreement > 0)
                    .select(steps_[i] * 1.2f, (agreement < 0).select(steps_[i] * 0.5f, steps_[i]));
    steps_[i] = steps_[i].min(0.1f).max(1e-6f);
    last_[i] = (agreement < 0).select(0, Part(gradient, i).sign());
    Part(network, i) -= steps_[i] * last_[i];
  }
}

}  // namespace fathom
