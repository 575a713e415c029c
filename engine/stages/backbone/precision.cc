#include "engine/stages/backbone/precision.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "engine/stages/backbone/blocks.h"
#include "engine/stages/backbone/embed.h"

namespace fathom {
namespace {

constexpr Grid kGrid{12, 9};  // DINOv2's massive activations already appear among so few tokens.

// The check takes the coarsest activations that any CPU uses. It then chooses alike on all of them,
// and a model that is trained on one is sound on the others.
constexpr int kLargestLevel = 127;

// Most blocks of DINOv2 have about half of this RelativeError().
constexpr float kTolerance = 0.12f;
constexpr float kTarget = 0.08f;  // A block that needs mending is brought down to this.

// Blocks may exceed the tolerance by this much in all, in squared error, which is twice what
// DINOv2's first block needs. Decoders are fitted to the quantised tokens, and so bear that. A
// checkpoint's own head was trained in float, and gets no allowance.
constexpr float kAllowance = 0.08f;

using FloatLayers = std::bitset<kBlockLayers>;

// Returns the root mean square of the error, in units of each channel's spread over the tokens.
// Without that unit, a few massive channels would hide the ruin of all the others.
float RelativeError(const Matrix& found, const Matrix& expected) {
  const RowVector mean = expected.colwise().mean();
  const RowVector spread = (expected.rowwise() - mean).colwise().squaredNorm();
  const RowVector error = (found - expected).colwise().squaredNorm();
  return std::sqrt((error.array() / (spread.array() + 1e-12f)).mean());
}

}  // namespace

PrecisionCheck::PrecisionCheck(const BackboneWeights& weights, const cv::Mat3b& image)
    : tokens_(EmbedImage(weights, image, kGrid, PositionsOn(weights, kGrid))),
      allowance_(weights.head.levels.empty() ? kAllowance : 0) {}

void PrecisionCheck::DropNeedlessFloats(BlockWeights& block) {
  const BlockRunner runner({&block, 1});
  Matrix exact(tokens_.rows(), tokens_.cols());
  const auto run = [&](FloatLayers floats) {
    Matrix normalised(tokens_.rows(), tokens_.cols());
    const auto keep = [&](const BlockOutput& output) {
      output.NormaliseInto(normalised);
      if (floats.all()) output.CopyInto(exact);
    };
    runner.Run(tokens_, keep, {kLargestLevel, floats});
    return normalised;
  };
  const Matrix expected = run(FloatLayers().set());
  if (!expected.allFinite()) throw std::runtime_error("its activations overflow");
  const auto error_with = [&](FloatLayers floats) {
    const float found = RelativeError(run(floats), expected);
    return std::isfinite(found) ? found : std::numeric_limits<float>::infinity();
  };

  FloatLayers floats;
  const float error = error_with(floats);
  if (const float excess = std::max(error * error - kTolerance * kTolerance, 0.0f);
      excess <= allowance_) {
    allowance_ -= excess;
  } else {
    // Each layer is tried alone in int8, and the most harmful go back to float first.
    std::array<float, kBlockLayers> harm{};
    for (int i = 0; i < kBlockLayers; ++i) harm[i] = error_with(FloatLayers().set().reset(i));
    do {
      auto* const worst = std::ranges::max_element(harm);
      floats.set(worst - harm.begin());
      *worst = -1;
    } while (!floats.all() && error_with(floats) > kTarget);
  }
  for (int i = 0; i < kBlockLayers; ++i) {
    if (!floats[i]) block[i].floats = Matrix();
  }
  tokens_ = std::move(exact);
}

}  // namespace fathom
