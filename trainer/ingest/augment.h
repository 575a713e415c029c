// Training images, varied so that networks learn the scenes' kind and not the scenes.
#pragma once

#include <vector>

#include "engine/model/parameters.h"

namespace fathom {

// What to read an image at, if it is to be cropped or to meet the backbone.
inline const cv::Size kSharpSize = kFrameGrid.size() * 2;

// The fused depth of a pair's neighbours, had it been a new place or a revisit.
Fusion FuseWithout(const ModelParameters& model, int pair, const Signature& signature, bool as_new);

// How a pair's variants are drawn.
struct Augmentation {
  uint32_t seed = 0;
  float max_cropped = 0;  // The share of each side that they may lose.
};

Augmentation AugmentationOf(const ModelParameters& model, int pair);

// One that stays the same, as a rule, when other pairs are added, so that a TokenCache knows them.
Augmentation StableAugmentationOf(const ModelParameters& model, int pair);

struct AugmentedImage {
  cv::Mat3b image;
  cv::Mat1f log_depth;  // With holes.
};

struct AugmentedSizes {
  cv::Size image;
  cv::Size depth;
};

// Variant 0 is the image as it is, and odd variants are mirrored. From 2 on, they are also framed
// and exposed a little differently.
AugmentedImage Augment(const ModelParameters& model, int pair, const Frame& frame, int variant,
                       Augmentation augmentation, AugmentedSizes sizes);

// A variant as the stack sees it.
struct AugmentedSample {
  int pair;
  int variant;

  cv::Mat1b grey;
  Cues cues;
  Eigen::VectorXf truth;  // Each patch's log depth; NaN where nothing was measured.

  // At most `count` measured patches, at random.
  std::vector<int> SamplePatches(int count) const;
};

AugmentedSample MakeAugmentedSample(const ModelParameters& model, int pair, const Frame& frame,
                                    int variant = 0, Augmentation augmentation = {});

}  // namespace fathom
