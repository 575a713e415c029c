// Training a Network by back-propagation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/stages/stack/network.h"

namespace fathom {

struct Examples {
  Matrix inputs;
  Eigen::VectorXf targets;
};

enum class Loss : uint8_t {
  kAbsolute,  // Of output - target, rounded at the bottom.

  kRelative,  // The same, but too far costs more than too near, as in a relative error.
  kQuantile,  // exp(output) is to exceed the target nine times in ten.

};

inline constexpr float kLossRounding = 0.02f;

enum class Optimiser : uint8_t {
  kAdam,   // On small batches.
  kRprop,  // The paper's resilient back-propagation, on the whole set.
};

// Of the usual learning rate, for a network that has learned already.
inline constexpr float kFineTuningRate = 0.15f;

struct NetworkOptions {
  std::array<int, 2> hidden = {32, 16};
  Loss loss = Loss::kAbsolute;
  Optimiser optimiser = Optimiser::kAdam;
  float epochs = 4;
  float weight_decay = 0.05f;
  const Network* start = nullptr;  // To go on from, gently, in place of random weights.
};

// Its outputs deviate `gain` times as much as its inputs.
Layer RandomLayer(int inputs, int outputs, float gain, cv::RNG& random);

// Learns from the listed rows, of which there is at least one. Deterministic.
Network FitNetwork(const Examples& examples, std::span<const int> rows,
                   const NetworkOptions& options);

// The mean loss over `batch`. Its derivatives go to `gradient`, shaped like `network`.
double LossAndGradient(const Network& network, const Examples& batch, Loss loss, Network& gradient);

}  // namespace fathom
