#include "engine/stages/judge/familiarity.h"

#include <algorithm>
#include <limits>

namespace fathom {

RowVector PatchStatistics(const Cues& cues) {
  const RowVector shares = RowVector::Constant(kPatchGrid.cells(), 1.0f / kPatchGrid.cells());
  RowVector statistics(kStatistics);
  for (int first = 0; const Matrix& cue : cues) {
    statistics.segment(first, cue.cols()) = Multiply(shares, cue);
    first += cue.cols();
  }
  return statistics;
}

float FeatureGaussian::Distance(const RowVector& statistics) const {
  return Multiply(RowVector(statistics - mean), whitening).norm();
}

float Novelty(std::span<const FeatureGaussian> gaussians, const RowVector& statistics) {
  float novelty = std::numeric_limits<float>::infinity();
  for (const FeatureGaussian& gaussian : gaussians)
    novelty = std::min(novelty, gaussian.Distance(statistics) / gaussian.limit);
  return novelty;
}

}  // namespace fathom
