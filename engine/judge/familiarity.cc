#include "engine/judge/familiarity.h"
#include <algorithm>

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

bool IsFamiliar(std::span<const Population> populations, const RowVector& statistics) {
  return std::ranges::any_of(populations, [&](const Population& population) {
    return population.Distance(statistics) <= population.limit;
  });
}

}  // namespace fathom
