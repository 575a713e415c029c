// Trains a Decoder by back-propagation.
#pragma once

#include <span>

#include <absl/functional/function_ref.h>

#include "engine/stages/backbone/decoder.h"
#include "trainer/cache/token_cache.h"
#include "trainer/optimise/standardiser.h"

namespace fathom {

// Holds one training image's tokens, standardised and quantised to int8, and its ground truth.
struct TokenSample {
  TokenSample() = default;
  TokenSample(PackedTokens packed, const Standardiser& standardiser, const cv::Mat1f& log_depth,
              float invariance);

  PackedTokens tokens;
  cv::Mat1f truth;  // This is log depth at the decoder's output size, with its holes filled in.
  // These are the pixels' weights in the loss. Filled holes have a small weight, or else regions
  // that no sensor measures, such as the sky, could be predicted at any depth.
  Eigen::ArrayXf weights;
  // The loss ignores this fraction of the image's mean error, because a scene's overall scale is
  // the hardest thing to predict and the easiest to memorise.
  float scale_invariance = 0;
};

// Trains a decoder on `samples`, which must not be empty. The result is deterministic for a given
// `seed`. If `start` is not null, training briefly fine-tunes a copy of it.
Decoder FitDecoder(std::span<const TokenSample* const> samples, const Standardiser& standardiser,
                   int seed, const Decoder* start = nullptr);

// Returns the loss of one image, and adds its derivatives to `gradient`, which is shaped like
// `decoder`.
double AddDecoderGradient(const Decoder& decoder, const TokenSample& sample, Decoder& gradient);

// Adds a loss's derivatives with respect to the decoder's parameters to `gradient`. `gradients` has
// the derivatives with respect to the output of the Predict() call that took `cells` and filled
// `activations`.
void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& activations, const cv::Mat1f& gradients,
                   Decoder& gradient);

// Trains `decoder` on `draws` examples. Each call of `draw` adds one example's gradient to its
// argument.
void RunAdam(int draws, float peak_rate, Decoder& decoder, absl::FunctionRef<void(Decoder&)> draw);

Decoder RandomDecoder(int token_length, int seed);

}  // namespace fathom
