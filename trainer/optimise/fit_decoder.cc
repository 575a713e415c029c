#include "trainer/optimise/fit_decoder.h"

#include <algorithm>
#include <cmath>

#include "engine/base/random.h"
#include "engine/stages/transfer/depth_maps.h"
#include "trainer/optimise/fit_network.h"
#include "trainer/optimise/optimisers.h"

namespace fathom {
namespace {

constexpr int kWarmStartSpeedUp = 8;
constexpr int kBatch = 4;
constexpr float kRate = 4e-3f;
constexpr float kWeightDecay = 0.3f;
constexpr float kFilledWeight = 0.01f;
constexpr float kWarmUpShare = 0.04f;

// The loss also matches depth gradients between pixels this far apart, which keeps walls flat and
// edges sharp.
constexpr int kGradientStep = 2;
constexpr float kGradientWeight = 0.5f;

// Turns `errors` into the loss's derivatives, and returns the loss.
double LossAndGradients(cv::Mat1f& errors, const Eigen::ArrayXf& weights, float scale_invariance) {
  const float share = 1 / std::max(weights.sum(), 1.0f);
  const Eigen::ArrayXf error =
      Flat(errors) - scale_invariance * share * (weights * Flat(errors)).sum();
  const auto length = [](const Eigen::ArrayXf& values) -> Eigen::ArrayXf {
    return (values.square() + kCharbonnierEpsilon * kCharbonnierEpsilon).sqrt();
  };
  const Eigen::ArrayXf lengths = length(error);
  double loss = (weights * lengths).sum();
  Eigen::ArrayXf gradients = weights * error / lengths;
  gradients -= weights * (scale_invariance * share * gradients.sum());

  for (const int step : {kGradientStep, kGradientStep * errors.cols}) {
    const int pairs = error.size() - step;
    Eigen::ArrayXf both = kGradientWeight * weights.head(pairs).min(weights.tail(pairs));
    for (int end = errors.cols; step == kGradientStep && end < pairs; end += errors.cols) {
      both.segment(end - step, step).setZero();  // These pairs wrap around the frame.
    }
    const Eigen::ArrayXf change = error.tail(pairs) - error.head(pairs);
    const Eigen::ArrayXf sizes = length(change);
    loss += (both * sizes).sum();
    gradients.tail(pairs) += both * change / sizes;
    gradients.head(pairs) -= both * change / sizes;
  }
  Flat(errors) = gradients * share;
  return loss * share;
}

void AddLayerGradient(const Matrix& inputs, const Matrix& gradients, Layer& gradient) {
  gradient.weights += Multiply(inputs.transpose(), gradients);
  gradient.bias += Multiply(RowVector(RowVector::Ones(gradients.rows())), gradients);
}

// Back-propagates through a ReLU, which passes no gradient where its output was 0.
Matrix ReluBackward(const Matrix& gradients, const MatrixRef& rectified) {
  return gradients.array() * rectified.array().cwiseTypedGreater(0.0f);
}

float MeanTruth(std::span<const TokenSample* const> samples) {
  double sum = 0;
  for (const TokenSample* sample : samples) sum += Flat(sample->truth).mean();
  return sum / samples.size();
}

}  // namespace

TokenSample::TokenSample(PackedTokens packed, const Standardiser& standardiser,
                         const cv::Mat1f& log_depth, float invariance)
    : tokens(std::move(packed)),
      truth(FillHoles(log_depth)),
      weights(1 - (1 - kFilledWeight) * Flat(log_depth).isNaN().cast<float>()),
      scale_invariance(invariance) {
  if (Flat(log_depth).isNaN().all()) weights.setZero();
  tokens.offsets = standardiser.Apply(tokens.offsets);
  tokens.steps = standardiser.Stretch(tokens.steps);
}

Decoder RandomDecoder(int token_length, int seed) {
  cv::RNG random = SeededRandom(seed);
  Decoder decoder;
  for (int i = 0; i < decoder.layers.size(); ++i) {
    const cv::Size shape = Decoder::ShapeOf(i, token_length);
    decoder.layers[i] =
        RandomLayer(shape.height, shape.width, i == Decoder::kOutput ? 0.03f : 0.6f, random);
  }
  return decoder;
}

double AddDecoderGradient(const Decoder& decoder, const TokenSample& sample, Decoder& gradient) {
  const Grid grid = sample.tokens.grid;
  const Matrix cells = sample.tokens.Unpack().cells;
  Decoder::LayerInputs activations;
  cv::Mat1f errors = decoder.Predict(cells, grid, activations);
  Flat(errors) -= Flat(sample.truth);
  const double loss = LossAndGradients(errors, sample.weights, sample.scale_invariance);
  BackPropagate(decoder, cells, grid, activations, errors, gradient);
  return loss;
}

void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& activations, const cv::Mat1f& gradients,
                   Decoder& gradient) {
  // Accumulates a layer's parameter gradient, and returns the gradients at the layer's inputs.
  const auto back = [&](int layer, const Matrix& at_outputs) {
    AddLayerGradient(activations[layer], at_outputs, gradient.layers[layer]);
    return Multiply(at_outputs, Matrix(decoder.layers[layer].weights.transpose()));
  };
  const Matrix outputs = Matrix::NullaryExpr(
      grid.cells(), kCellSide * kCellSide,
      [&](int cell, int value) { return gradients(PixelOf(grid, cell, value)); });
  Matrix state = ReluBackward(back(Decoder::kOutput, outputs), activations[Decoder::kOutput]);
  for (int block = kDecoderBlocks - 1; block >= 0; --block) {
    const Matrix mixed =
        ReluBackward(back(Decoder::Merge(block), state), activations[Decoder::Merge(block)]);
    const Matrix crosses = back(Decoder::Near(block), mixed);
    const Matrix far = back(Decoder::Far(block), mixed.colwise().sum()) / grid.cells();
    Matrix active = far.replicate(grid.cells(), 1);
    for (int cell = 0; cell < grid.cells(); ++cell) {
      for (int arm = 0; const int other : CrossAt(grid, cell, block)) {
        active.row(other) += crosses.block<1, kDecoderWidth>(cell, kDecoderWidth * arm++);
      }
    }
    state += ReluBackward(active, activations[Decoder::Near(block)].leftCols(kDecoderWidth));
  }
  AddLayerGradient(activations[Decoder::kPosition], state, gradient.layers[Decoder::kPosition]);
  AddLayerGradient(cells, state, gradient.layers[Decoder::kInput]);
}

void RunAdam(int draws, float peak_rate, Decoder& decoder, absl::FunctionRef<void(Decoder&)> draw) {
  Decoder gradient = decoder;
  Adam adam(decoder.layers, kWeightDecay);
  for (int step = 0, steps = draws / kBatch; step < steps; ++step) {
    for (Layer& layer : gradient.layers) {
      layer.weights.setZero();
      layer.bias.setZero();
    }
    for (int i = 0; i < kBatch; ++i) draw(gradient);
    const float done = (step + 0.5f) / steps;
    adam.Step(gradient.layers, peak_rate * std::min(done / kWarmUpShare, 1 - done), decoder.layers);
  }
}

Decoder FitDecoder(std::span<const TokenSample* const> samples, const Standardiser& standardiser,
                   int seed, const Decoder* start) {
  int draws = std::min<int>(1000 + 12 * samples.size(), 16'000);
  float rate = kRate;
  Decoder decoder =
      start != nullptr ? *start : RandomDecoder(samples[0]->tokens.cells.cols(), seed);
  if (start != nullptr) {
    standardiser.UnfoldFrom(decoder.layers[Decoder::kInput]);
    draws /= kWarmStartSpeedUp;
    rate *= kFineTuningRate;
  } else {
    decoder.layers[Decoder::kOutput].bias.setConstant(MeanTruth(samples));
  }
  cv::RNG random(seed + 1);
  RunAdam(draws, rate, decoder, [&](Decoder& gradient) {
    AddDecoderGradient(decoder, *samples[random(samples.size())], gradient);
  });
  standardiser.FoldInto(decoder.layers[Decoder::kInput]);
  return decoder;
}

}  // namespace fathom
