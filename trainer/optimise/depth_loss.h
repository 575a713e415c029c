// Measures a decoder's matte against measured depth, and differentiates that loss.
#pragma once

#include "engine/stages/backbone/matte.h"
#include "trainer/cache/token_cache.h"

namespace fathom {

// Holds what a decoder should draw for one image, with kMatteSide pixels for a token.
struct Target {
  cv::Mat1f log_depth;  // This has no holes.
  cv::Mat1f weights;    // Each pixel counts this much in the loss.
  // The loss ignores this fraction of the image's mean error, because a scene's overall scale is
  // the hardest thing to predict and the easiest to memorise.
  float scale_invariance = 0;
};

// Holds one training image.
struct TokenSample {
  PackedTokens tokens;
  cv::Mat3b colours;  // This is the image at the size of the target.
  Target target;
};

// Returns the loss of a decoder's `outputs`, and replaces them by its derivatives. Doubt is trained
// to predict the error, but only its own derivatives see that, and the result leaves it out.
double DepthLoss(const TokenSample& sample, Matrix& outputs);

}  // namespace fathom
