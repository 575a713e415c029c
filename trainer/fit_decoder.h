// Training a Decoder by back-propagation.
#pragma once

#include <span>

#include <absl/functional/function_ref.h>

#include "engine/backbone/decoder.h"
#include "trainer/standardiser.h"
#include "trainer/token_cache.h"

namespace fathom {

// The tokens of one training image, standardised and held in bytes.
struct TokenShot {
  TokenShot() = default;
  TokenShot(PackedTokens packed, const Standardiser& standardiser, const cv::Mat1f& log_depth,
            float forgiven);

  PackedTokens tokens;
  cv::Mat1f truth;  // Log depth on the grid of the decoder's result, with its holes filled in.
  // Of each pixel in the loss. Filled ones count a little, or what no sensor reaches, such as the
  // sky, could come out at any depth.
  Eigen::ArrayXf weights;
  // The share of its mean error that the loss passes over. A scene's overall scale is the hardest
  // part to judge, and the easiest to learn by heart.
  float scale_forgiven = 0;
};

// There is at least one shot. Deterministic for a `seed`. It goes on briefly from `start`, if
// given.
Decoder FitDecoder(std::span<const TokenShot* const> shots, const Standardiser& standardiser,
                   int seed, const Decoder* start = nullptr);

// The loss of one image. Its derivatives are added to `gradient`, shaped like `decoder`.
double AddDecoderGradient(const Decoder& decoder, const TokenShot& shot, Decoder& gradient);

// Adds to `gradient` the derivatives of a loss, given its `slopes` at the result of the Predict()
// that took `cells` and filled `seen`.
void BackPropagate(const Decoder& decoder, const Matrix& cells, Grid grid,
                   const Decoder::LayerInputs& seen, const cv::Mat1f& slopes, Decoder& gradient);

// Trains `decoder` on that many examples. `draw` adds the derivatives of one to its argument.
void Descend(int draws, float peak_rate, Decoder& decoder, absl::FunctionRef<void(Decoder&)> draw);

Decoder RandomDecoder(int token_length, int seed);

}  // namespace fathom
