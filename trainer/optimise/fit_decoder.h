// Training a Decoder by back-propagation.
#pragma once

#include <span>

#include <absl/functional/function_ref.h>

#include "engine/stages/backbone/decoder.h"
#include "trainer/cache/token_cache.h"
#include "trainer/optimise/standardiser.h"

namespace fathom {

// The tokens of one training image, standardised and held in bytes.
struct TokenSample {
  TokenSample() = default;
  TokenSample(PackedTokens packed, const Standardiser& standardiser, const cv::Mat1f& log_depth,
              float invariance);

  PackedTokens tokens;
  cv::Mat1f truth;  // Log depth on the grid of the decoder's result, with its holes filled in.
  // Of each pixel in the loss. Filled ones count a little, or what no sensor reaches, such as the
  // sky, could come out at any depth.
  Eigen::ArrayXf weights;
  // The share of its mean error that the loss passes over. A scene's overall scale is the hardest
  // part to judge, and the easiest to learn by heart.
  float scale_invariance = 0;
};

// There is at least one shot. Deterministic for a `seed`. It goes on briefly from `start`, if
// given.
Decoder FitDecoder(std::span<const TokenSample* const> samples, const Standardiser& standardiser,
                   int seed, const Decoder* start = nullptr);

// The loss of one image. Its derivatives are added to `gradient`, shaped like `decoder`.
double AddDecoderGradient(const Decoder& decoder, const TokenSample& sample, Decoder& gradient);

// Adds to `gradient` the derivatives of a loss, given its `gradients` at the result of the
// Predict() that took `cells` and filled `seen`.
void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& seen, const cv::Mat1f& gradients, Decoder& gradient);

// Trains `decoder` on that many examples. `draw` adds the derivatives of one to its argument.
void RunAdam(int draws, float peak_rate, Decoder& decoder, absl::FunctionRef<void(Decoder&)> draw);

Decoder RandomDecoder(int token_length, int seed);

}  // namespace fathom
