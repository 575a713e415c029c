// Runs Depth Anything's neck and head. They stay in float, because no layer norm bounds their
// activations as it does the encoder's.
#pragma once

#include <array>
#include <vector>

#include "engine/simd/convolution.h"
#include "engine/stages/backbone/backbone.h"
#include "engine/stages/backbone/dpt_weights.h"

namespace fathom {

// A DptHead is immutable, and threads may share it.
class DptHead {
 public:
  // `weights` must be Consistent(), and must outlive the head.
  explicit DptHead(const DptWeights& weights);

  cv::Mat1f InverseDepth(const Tokens& tokens, int patch_side) const;

 private:
  const DptWeights& weights_;
  std::array<std::vector<Convolution>, kTaps> levels_;  // Each has its 3x3 filters of stride 1.
  Convolution halve_channels_;
  Convolution at_full_size_;
};

}  // namespace fathom
