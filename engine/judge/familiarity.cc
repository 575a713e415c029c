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
  return Multiply(RowVector(statistics - mean), whitening).norm();
}

}  // namespace fathom
