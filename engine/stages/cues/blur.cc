// Estimates blur, as a fast substitute for the just-noticeable-blur detector that Mohaghegh cites.
//
// The gradient energy of an edge blurred by s is proportional to 1 / s. Blurring it again by r
// leaves the fraction q = s / sqrt(s^2 + r^2), which gives s whatever the edge's contrast.
#include "engine/stages/cues/cues.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {
namespace {

Eigen::ArrayXf PatchEnergy(const Gradient& gradient) {
  const cv::Mat1f squares(gradient.magnitude.size());
  Flat(squares) = Flat(gradient.magnitude).square();
  return TileMeans(squares, kPatchGrid.size());
}

}  // namespace

Matrix BlurCue(const CueSource& source) {
  constexpr float kReblur = 1.2f;
  constexpr float kNoiseEnergy = 0.5f;
  const Eigen::ArrayXf sharp = PatchEnergy(source.gradient) + kNoiseEnergy;
  const Eigen::ArrayXf soft = PatchEnergy(GradientOf(Blur(source.brightness, kReblur)));
  const Eigen::ArrayXf share = (soft / sharp).min(0.98f);
  Matrix cue(kPatchGrid.cells(), 2);
  cue << kReblur * share * (1 - share.square()).rsqrt(), sharp.log();
  return cue;
}

}  // namespace fathom
