// GIST (Oliva and Torralba): Gabor energy at four scales and eight orientations. The same small
// filters run on each level of the pyramid, in place of large ones in the frequency domain.
#include <cmath>
#include <numbers>

#include "engine/stages/describe/descriptors.h"
#include "engine/stages/describe/gabor.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {

Matrix DescribeGist(const Pyramid& pyramid) {
  constexpr int kOrientations = 8;
  constexpr float kRadiansPerPixel = 1.6f;
  const cv::Size tiles(4, 6);
  Matrix energies(tiles.area(), Pyramid::kLevels * kOrientations);
  for (int level = 0; level < Pyramid::kLevels; ++level) {
    const cv::Mat1f& plane = pyramid.logarithmic[level];
    const cv::Mat1f detail = plane - Blur(plane, kGaborSigma);
    auto scale = energies.middleCols(level * kOrientations, kOrientations);
    for (int pair = 0; pair < kOrientations / 2; ++pair) {
      // Angles are half a step off the axes, so every orientation's mirror image is also in the
      // set.
      const float angle = std::numbers::pi_v<float> * (pair + 0.5f) / kOrientations;
      const auto [one, mirrored] = GaborEnergies(detail, kRadiansPerPixel * std::cos(angle),
                                                 kRadiansPerPixel * std::sin(angle));
      scale.col(pair) = TileMeans(one, tiles);
      scale.col(kOrientations - 1 - pair) = TileMeans(mirrored, tiles);
    }
    NormaliseTiles(scale, 0.2f);
  }
  return energies;
}

}  // namespace fathom
