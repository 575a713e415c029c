// Trains a Network by back-propagation.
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
  kAbsolute,  // The loss is |output - target|, smoothed near zero (Charbonnier).

  kRelative,  // The loss is like kAbsolute, but overestimates cost more, as in a relative error.
  kQuantile,  // The pinball loss trains exp(output) to exceed the target nine times in ten.

};

inline constexpr float kCharbonnierEpsilon = 0.02f;

enum class Optimiser : uint8_t {
  kAdam,   // Adam trains on mini-batches.
  kRprop,  // Resilient back-propagation trains on the whole set at once, as in the paper.
};

// Fine-tuning multiplies the usual learning rate by this factor.
inline constexpr float kFineTuningRate = 0.15f;

struct NetworkOptions {
  std::array<int, 2> hidden = {32, 16};
  Loss loss = Loss::kAbsolute;
  Optimiser optimiser = Optimiser::kAdam;
  float epochs = 4;
  float weight_decay = 0.05f;
  const Network* start = nullptr;  // If set, training fine-tunes a copy of this network.
};

// Returns a random layer whose outputs have `gain` times the standard deviation of its inputs.
Layer RandomLayer(int inputs, int outputs, float gain, cv::RNG& random);

// Trains a network on the listed rows, of which there must be at least one. The result is
// deterministic.
Network FitNetwork(const Examples& examples, std::span<const int> rows,
                   const NetworkOptions& options);

// Returns the mean loss over `batch`, and writes its derivatives to `gradient`, which is shaped
// like `network`.
double LossAndGradient(const Network& network, const Examples& batch, Loss loss, Network& gradient);

}  // namespace fathom
