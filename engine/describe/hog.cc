// Histograms of oriented gradients (Dalal and Triggs), at two scales.
#include "engine/describe/descriptors.h"
#include "engine/describe/tiles.h"
#include "engine/simd/gradient.h"

namespace fathom {

Matrix DescribeHog(const Pyramid& pyramid) {
  constexpr int kBins = 8;
  constexpr int kScales = 2;
  const cv::Size tiles(8, 6);
  Matrix histograms(tiles.area(), kScales * kBins);
  for (int level = 0; level < kScales; ++level) {
    cv::Mat1f padded;
    cv::copyMakeBorder(pyramid.linear[level], padded, 1, 1, 1, 1, cv::BORDER_REFLECT_101);
    Gradient gradient;
    ComputeGradient(padded, gradient);
    cv::Mat1f share(gradient.turns.size());
    for (int bin = 0; bin < kBins; ++bin) {
      OrientationShare(gradient, bin, kBins, 0.5f, share[0]);
      histograms.col(level * kBins + bin) = TileMeans(share, tiles);
    }
    NormaliseTiles(histograms.middleCols(level * kBins, kBins), 0.3f);
  }
  return histograms;
}

}  // namespace fathom
