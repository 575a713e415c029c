#include "engine/judge/familiarity.h"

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

float Population::Distance(const RowVector& statistics) const {
  const RowVector centred = statistics - Eigen::Map<const RowVector>(mean.data(), kStatistics);
  return Multiply(centred, Eigen::Map<const Matrix>(whitening.data(), kStatistics, kStatistics))
      .norm();
}

}  // namespace fathom
