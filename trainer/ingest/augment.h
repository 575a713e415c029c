// Augments training images, so that the networks generalise instead of memorising scenes.
#pragma once

#include <vector>

#include "engine/model/parameters.h"

namespace fathom {

// Images are read at this size if they will be cropped or passed to the backbone.
inline const cv::Size kSharpSize = kFrameGrid.size() * 2;

// Returns the fused depth of a pair's neighbours. The search leaves out the pair's whole scene if
// `as_new` is true and there is another scene, and otherwise only the pair, as in a revisit.
Fusion FuseWithout(const ModelParameters& model, int pair, const Signature& signature, bool as_new);

// Holds the parameters of a pair's random augmentation.
struct Augmentation {
  uint32_t seed = 0;
  float max_cropped = 0;  // A crop removes at most this fraction of the width and height.
};

Augmentation AugmentationOf(const ModelParameters& model, int pair);

// Seeds a pair's augmentation from its content and rounds its crop limit, so that cached tokens
// usually stay valid when other pairs are added.
Augmentation StableAugmentationOf(const ModelParameters& model, int pair);

struct AugmentedImage {
  cv::Mat3b image;
  cv::Mat1f log_depth;  // Unmeasured pixels are NaN.
};

struct AugmentedSizes {
  cv::Size image;
  cv::Size depth;
};

// Variant 0 is the original image, and odd variants are mirrored. Variants from 2 on also get a
// random crop and a small change of exposure.
AugmentedImage Augment(const ModelParameters& model, int pair, const Frame& frame, int variant,
                       Augmentation augmentation, AugmentedSizes sizes);

// Holds the stack's inputs and targets for one variant of a pair.
struct AugmentedSample {
  int pair;
  int variant;

  cv::Mat1b grey;
  Cues cues;
  Eigen::VectorXf truth;  // This is each patch's log depth, or NaN if it was not measured.

  // Returns at most `count` random patches that have measured depth.
  std::vector<int> SamplePatches(int count) const;
};

AugmentedSample MakeAugmentedSample(const ModelParameters& model, int pair, const Frame& frame,
                                    int variant = 0, Augmentation augmentation = {});

}  // namespace fathom
