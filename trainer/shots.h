// Training images, varied so that networks learn the scenes' kind and not the scenes.
#pragma once

#include <vector>

#include "engine/model/model.h"

namespace fathom {

struct Shot {
  int pair;
  int variant;

  Signature signature;
  Cues cues;
  Eigen::VectorXf truth;  // Each patch's log depth; NaN where nothing was measured.

  // At most `count` measured patches, at random.
  std::vector<int> SamplePatches(int count) const;
};

// Variant 0 is the image as it is, and odd variants are mirrored. From 2 on, they are also framed
// and exposed a little differently, with up to the share `most_cropped` of each side cut off.
Shot MakeShot(const Model& model, int pair, const Frame& frame, int variant, float most_cropped);

}  // namespace fathom
