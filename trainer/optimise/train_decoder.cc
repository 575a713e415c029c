#include "trainer/optimise/train_decoder.h"

#include <algorithm>
#include <vector>

#include "engine/base/parallel.h"
#include "engine/base/random.h"
#include "trainer/optimise/fit_network.h"
#include "trainer/optimise/optimisers.h"

namespace fathom {
namespace {

constexpr int kDecoderBatch = 4;
constexpr float kWarmUpShare = 0.04f;

void AddLayerGradient(const Matrix& inputs, const Matrix& gradients, Layer& gradient) {
  gradient.weights += Multiply(inputs.transpose(), gradients);
  gradient.bias += Multiply(RowVector(RowVector::Ones(gradients.rows())), gradients);
}

// Back-propagates through a ReLU, which passes no gradient where its output was 0.
Matrix ReluBackward(const Matrix& gradients, const MatrixRef& rectified) {
  return gradients.array() * rectified.array().cwiseTypedGreater(0.0f);
}

}  // namespace

Decoder RandomDecoder(DecoderShape shape, int seed) {
  cv::RNG random = SeededRandom(seed);
  Decoder decoder;
  for (int i = 0; i < decoder.layers.size(); ++i) {
    const cv::Size size = shape.Of(i);
    decoder.layers[i] =
        RandomLayer(size.height, size.width, i == Decoder::kOutput ? 0.03f : 0.6f, random);
  }
  return decoder;
}

void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& activations, const Matrix& at_outputs,
                   Decoder& gradient) {
  // Accumulates a layer's parameter gradient, and returns the gradients at the layer's inputs.
  const auto back = [&](int layer, const Matrix& gradients) {
    AddLayerGradient(activations[layer], gradients, gradient.layers[layer]);
    return Multiply(gradients, Matrix(decoder.layers[layer].weights.transpose()));
  };
  const int width = decoder.width();
  Matrix state = ReluBackward(back(Decoder::kOutput, at_outputs), activations[Decoder::kOutput]);
  for (int block = kDecoderBlocks - 1; block >= 0; --block) {
    const Matrix mixed =
        ReluBackward(back(Decoder::Merge(block), state), activations[Decoder::Merge(block)]);
    const Matrix crosses = back(Decoder::Near(block), mixed);
    const Matrix far = back(Decoder::Far(block), mixed.colwise().sum()) / grid.cells();
    Matrix active = far.replicate(grid.cells(), 1);
    for (int cell = 0; cell < grid.cells(); ++cell) {
      for (int arm = 0; const int other : CrossAt(grid, cell, block)) {
        active.row(other) += crosses.row(cell).segment(width * arm++, width);
      }
    }
    state += ReluBackward(active, activations[Decoder::Near(block)].leftCols(width));
  }
  AddLayerGradient(activations[Decoder::kPosition], state, gradient.layers[Decoder::kPosition]);
  AddLayerGradient(cells, state, gradient.layers[Decoder::kInput]);
}

void RunAdam(const Schedule& schedule, Decoder& decoder,
             absl::FunctionRef<void(int, Decoder&)> draw) {
  // Each draw of a batch has its own sum, so that threads cannot change the order of additions.
  std::vector<Decoder> gradients(kDecoderBatch, decoder);
  auto& total = gradients[0].layers;
  Adam adam(decoder.layers, schedule.weight_decay);
  for (int step = 0, steps = schedule.draws / kDecoderBatch; step < steps; ++step) {
    const auto run = [&](int i) {
      for (Layer& layer : gradients[i].layers) {
        layer.weights.setZero();
        layer.bias.setZero();
      }
      draw(step * kDecoderBatch + i, gradients[i]);
    };
    ParallelFor(kDecoderBatch, run, schedule.threads);
    for (int i = 1; i < kDecoderBatch; ++i) {
      for (int layer = 0; layer < total.size(); ++layer) {
        total[layer].weights += gradients[i].layers[layer].weights;
        total[layer].bias += gradients[i].layers[layer].bias;
      }
    }
    const float done = (step + 0.5f) / steps;
    adam.Step(total, schedule.peak_rate * std::min(done / kWarmUpShare, 1 - done), decoder.layers);
  }
}

}  // namespace fathom
