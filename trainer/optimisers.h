// Rules for changing a network's parameters, given their gradient.
#pragma once

#include <array>

#include "engine/stack/network.h"

namespace fathom {

// One array for each layer's weights and each layer's bias.
using PerParameter = std::array<Eigen::ArrayXf, 6>;

// Kingma and Ba, with decoupled weight decay (Loshchilov and Hutter).
class Adam {
 public:
  Adam(const Network& network, float weight_decay);
  void Step(const Network& gradient, float rate, Network& network);

 private:
  float weight_decay_;
  int steps_ = 0;
  PerParameter means_;
  PerParameter squares_;
};

// Resilient back-propagation (Riedmiller and Braun), as Igel and Huesken's iRprop-: a parameter's
// step grows while its derivative keeps its sign, and shrinks when the sign flips.
class Rprop {
 public:
  explicit Rprop(const Network& network);
  void Step(const Network& gradient, Network& network);

 private:
  PerParameter steps_;
  PerParameter last_;
};

}  // namespace fathom
