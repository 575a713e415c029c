#include "trainer/optimise/fit_network.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "trainer/optimise/optimisers.h"
#include "trainer/optimise/standardiser.h"

namespace fathom {
namespace {

constexpr int kBatch = 256;

constexpr float kRate = 2e-3f;
constexpr int kMinSteps = 400;

struct LossAndDerivative {
  float loss;
  float derivative;
};

LossAndDerivative Absolute(float error) {
  const float length = std::sqrt(error * error + kCharbonnierEpsilon * kCharbonnierEpsilon);
  return {length, error / length};
}

LossAndDerivative LossAt(Loss loss, float output, float target) {
  if (loss == Loss::kAbsolute) return Absolute(output - target);

  if (loss == Loss::kRelative) {
    const float growth = std::exp(std::min(output - target, 2.0f) / 2);
    const LossAndDerivative result = Absolute(2 * (growth - 1));
    return {result.loss, result.derivative * growth};
  }
  // The pinball loss compares logarithms, so that small errors are fitted as well as large ones.
  const float excess = output - std::log(target + 1e-3f);
  const float side = excess > 0 ? 0.1f : -0.9f;
  return {side * excess, side};
}

Standardiser StandardiserOf(const Matrix& inputs, std::span<const int> rows) {
  const int stride = rows.size() / 20'000 + 1;
  Matrix sample(rows.size() / stride, inputs.cols());
  for (int i = 0; i < sample.rows(); ++i) sample.row(i) = inputs.row(rows[i * stride]);
  return Standardiser(sample);
}

void Gather(const Examples& examples, std::span<const int> rows, const Standardiser& standardiser,
            Examples& batch) {
  batch.inputs.resize(rows.size(), examples.inputs.cols());
  for (int i = 0; i < rows.size(); ++i) {
    if (i + 4 < rows.size()) __builtin_prefetch(examples.inputs.row(rows[i + 4]).data());
    batch.inputs.row(i) = standardiser.Apply(examples.inputs.row(rows[i]));
  }
  batch.targets = examples.targets(rows);
}

// Returns a random network whose output is close to the best constant prediction.
Network Initialise(const Examples& examples, std::span<const int> rows,
                   const NetworkOptions& options, cv::RNG& random) {
  const std::array<int, 4> widths = {static_cast<int>(examples.inputs.cols()), options.hidden[0],
                                     options.hidden[1], 1};
  Network network;
  for (int i = 0; i < 3; ++i) {
    network.layers[i] = RandomLayer(widths[i], widths[i + 1], i == 2 ? 0.05f : 1, random);
  }
  const float mean = examples.targets(rows).mean();
  network.layers[2].bias[0] = options.loss != Loss::kQuantile ? mean : std::log(2 * mean + 1e-3f);
  return network;
}

}  // namespace

Layer RandomLayer(int inputs, int outputs, float gain, cv::RNG& random) {
  const float deviation = gain / std::sqrt(inputs);
  return {
      Matrix::NullaryExpr(inputs, outputs, [&]() -> float { return random.gaussian(deviation); }),
      RowVector::Zero(outputs)};
}

double LossAndGradient(const Network& network, const Examples& batch, Loss loss,
                       Network& gradient) {
  std::array<Matrix, 3> outputs;
  const auto input_of = [&](int layer) -> const Matrix& {
    return layer == 0 ? batch.inputs : outputs[layer - 1];
  };
  for (int i = 0; i < 3; ++i) outputs[i] = network.layers[i].Apply(input_of(i), i < 2);

  const int count = batch.inputs.rows();
  double total = 0;
  Matrix gradients(count, 1);
  for (int row = 0; row < count; ++row) {
    const LossAndDerivative result = LossAt(loss, outputs[2](row, 0), batch.targets[row]);
    total += result.loss;
    gradients(row, 0) = result.derivative / count;
  }
  for (int i = 2; i >= 0; --i) {
    gradient.layers[i] = {Multiply(input_of(i).transpose(), gradients),
                          Multiply(RowVector(RowVector::Ones(count)), gradients)};
    if (i == 0) break;
    gradients = Multiply(gradients, Matrix(network.layers[i].weights.transpose()));
    gradients = (input_of(i).array() > 0).select(gradients, 0);
  }
  return total / count;
}

Network FitNetwork(const Examples& examples, std::span<const int> rows,
                   const NetworkOptions& options) {
  cv::RNG random(1);
  const Standardiser standardiser = StandardiserOf(examples.inputs, rows);
  const bool warm_start = options.start != nullptr;
  Network network = warm_start ? *options.start : Initialise(examples, rows, options, random);
  if (warm_start) standardiser.UnfoldFrom(network.layers[0]);
  const float rate = warm_start ? kFineTuningRate * kRate : kRate;
  Network gradient;
  Examples batch;
  if (options.optimiser == Optimiser::kRprop) {
    Gather(examples, rows, standardiser, batch);
    Rprop rprop(network.layers);
    for (int epoch = 0; epoch < options.epochs; ++epoch) {
      LossAndGradient(network, batch, options.loss, gradient);
      rprop.Step(gradient.layers, network.layers);
    }
  } else {
    const int steps = std::max<int>(options.epochs * rows.size() / kBatch, kMinSteps);
    Adam adam(network.layers, options.weight_decay);
    std::vector<int> drawn(kBatch);

    for (int step = 0; step < steps; ++step) {
      for (int& row : drawn) row = rows[random(rows.size())];
      Gather(examples, drawn, standardiser, batch);

      LossAndGradient(network, batch, options.loss, gradient);

      adam.Step(gradient.layers, rate * (1 - static_cast<float>(step) / steps), network.layers);
    }
  }
  standardiser.FoldInto(network.layers[0]);
  return network;
}

}  // namespace fathom
