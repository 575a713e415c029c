// Detects photographs that are unlike the training images (out of distribution). Retrieval
// similarity cannot do this, since some neighbour is always nearest. Patch statistics and the
// backbone's descriptor can.
#pragma once

#include <span>
#include "engine/stages/cues/cues.h"

namespace fathom {

inline constexpr int kStatistics = [] {
  int length = 0;
  for (const Cue& cue : kCues) length += cue.length;
  return length;
}();

// Returns the mean of every cue over the image.
RowVector PatchStatistics(const Cues& cues);

// Models the feature distribution of one data set as a Gaussian.
struct FeatureGaussian {
  RowVector mean;
  Matrix whitening;
  float limit = 0;  // An image beyond this distance is out of distribution.

  // Returns the Mahalanobis distance from the mean.
  float Distance(const RowVector& statistics) const;
};

// Returns the smallest ratio of distance to limit among `gaussians`, or infinity if there are none.
float Novelty(std::span<const FeatureGaussian> gaussians, const RowVector& statistics);

inline bool IsFamiliar(std::span<const FeatureGaussian> gaussians, const RowVector& statistics) {
  return Novelty(gaussians, statistics) <= 1;
}

}  // namespace fathom
