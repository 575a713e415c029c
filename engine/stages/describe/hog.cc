// Histograms of oriented gradients (Dalal and Triggs), at two scales.
#include "engine/stages/describe/descriptors.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {

Matrix DescribeHog(const Pyramid& pyramid) {
  constexpr int kScales = 2;
  const cv::Size tiles(8, 6);
  Matrix histograms(tiles.area(), kScales * kOrientationBins);
  for (int level = 0; level < kScales; ++level) {
    auto scale = histograms.middleCols(level * kOrientationBins, kOrientationBins);
    scale = OrientationHistograms(GradientOf(pyramid.linear[level]), tiles);
    NormaliseTiles(scale, 0.3f);
  }
  return histograms;
}

}  // namespace fathom
