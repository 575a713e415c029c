// Training images, varied so that networks learn the scenes' kind and not the scenes.
#pragma once

#include <vector>

#include "engine/model/model.h"

namespace fathom {

// What to read an image at, if it is to be cropped or to meet the backbone.
inline const cv::Size kSharpSize = kFrameGrid.size() * 2;

// The fused depth of a pair's neighbours, had it been a new place or a revisit.
Fusion FuseWithout(const Model& model, int pair, const Signature& signature, bool as_new);

// How a pair's variants are drawn.
struct Variation {
  uint32_t seed = 0;
  float most_cropped = 0;  // The share of each side that they may lose.
};

Variation VariationOf(const Model& model, int pair);

// One that stays the same, as a rule, when other pairs are added, so that a TokenCache knows them.
Variation LastingVariationOf(const Model& model, int pair);

struct Varied {
  cv::Mat3b image;
  cv::Mat1f log_depth;  // With holes.
};

struct VariedSizes {
  cv::Size image;
  cv::Size depth;
};

// Variant 0 is the image as it is, and odd variants are mirrored. From 2 on, they are also framed
// and exposed a little differently.
Varied Vary(const Model& model, int pair, const Frame& frame, int variant, Variation variation,
            VariedSizes sizes);

// A variant as the stack sees it.
struct Shot {
  int pair;
  int variant;

  cv::Mat1b grey;
  Cues cues;
  Eigen::VectorXf truth;  // Each patch's log depth; NaN where nothing was measured.

  // At most `count` measured patches, at random.
  std::vector<int> SamplePatches(int count) const;
};

Shot MakeShot(const Model& model, int pair, const Frame& frame, int variant = 0,
              Variation variation = {});

}  // namespace fathom
