// Optimisers update a network's parameters from their gradient.
#pragma once

#include <span>
#include <vector>

#include "engine/stages/stack/network.h"

namespace fathom {

// Holds one array for each layer's weights and one for each layer's bias.
using PerParameter = std::vector<Eigen::ArrayXf>;

// Implements Adam (Kingma and Ba) with decoupled weight decay (Loshchilov and Hutter).
class Adam {
 public:
  Adam(std::span<const Layer> layers, float weight_decay);
  void Step(std::span<const Layer> gradient, float rate, std::span<Layer> layers);

 private:
  float weight_decay_;
  int steps_ = 0;
  PerParameter means_;
  PerParameter squares_;
};

// Implements resilient back-propagation (Riedmiller and Braun) as Igel and Huesken's iRprop-. A
// parameter's step grows while its derivative keeps its sign, and shrinks when the sign flips.
class Rprop {
 public:
  explicit Rprop(std::span<const Layer> layers);
  void Step(std::span<const Layer> gradient, std::span<Layer> layers);

 private:
  PerParameter steps_;
  PerParameter last_;
};

}  // namespace fathom
