// Finds the layers whose outliers int8 cannot bear, by comparing each block with its float version.
#pragma once

#include <opencv2/core.hpp>

#include "engine/stages/backbone/weights.h"

namespace fathom {

// Follows one image through the float network, a block at a time, so that a block's float weights
// can be dropped before the next block's are read.
class PrecisionCheck {
 public:
  // `weights` has its embeddings and any head, and needs no blocks yet.
  PrecisionCheck(const BackboneWeights& weights, const cv::Mat3b& image);

  // Takes the next block, with float weights in every layer, and drops those that it can do
  // without.
  void DropNeedlessFloats(BlockWeights& block);

 private:
  Matrix tokens_;
  float allowance_;  // The squared error that later blocks may still add beyond their tolerance.
};

}  // namespace fathom
