#include "engine/stages/cues/cues.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {

Matrix StructureCue(const CueSource& source) {
  const Gradient coarse = GradientOf(PoolCells(source.brightness, kFrameGrid.size() / 4));
  Matrix cue(kPatchGrid.cells(), 2 * kOrientationBins);
  cue << OrientationHistograms(source.gradient, kPatchGrid.size()),
      OrientationHistograms(coarse, kPatchGrid.size());
  return cue.cwiseSqrt();
}

}  // namespace fathom
