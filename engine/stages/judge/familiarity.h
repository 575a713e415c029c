// Whether a photograph is like those of training. Its neighbours' similarity can't tell, since
// something is always nearest; the statistics of its patches can, and the backbone's descriptor.
#pragma once

#include <span>
#include "engine/stages/cues/cues.h"

namespace fathom {

inline constexpr int kStatistics = [] {
  int length = 0;
  for (const Cue& cue : kCues) length += cue.length;
  return length;
}();

// The mean of every cue over the image.
RowVector PatchStatistics(const Cues& cues);

// One data set's statistics, as a Gaussian.
struct FeatureGaussian {
  RowVector mean;
  Matrix whitening;
  float limit = 0;  // The distance beyond which an image is a stranger.

  // Mahalanobis's.
  float Distance(const RowVector& statistics) const;
};

// The distance to the nearest population, over its limit. Infinite if there is none.
float Novelty(std::span<const FeatureGaussian> gaussians, const RowVector& statistics);

inline bool IsFamiliar(std::span<const FeatureGaussian> gaussians, const RowVector& statistics) {
  return Novelty(gaussians, statistics) <= 1;
}

}  // namespace fathom
