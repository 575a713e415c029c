// Helpers shared by the tiled descriptors. A descriptor is a matrix with one row per tile.
#pragma once

#include <opencv2/core.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/gradient.h"
#include "engine/simd/matrix.h"

namespace fathom {

// Returns the mean of `plane` in each tile, in row-major order.
inline Eigen::VectorXf TileMeans(const cv::Mat1f& plane, cv::Size tiles) {
  return Eigen::Map<const Eigen::VectorXf>(PoolCells(plane, tiles)[0], tiles.area());
}

inline constexpr int kOrientationBins = 8;

// Returns each tile's mean gradient magnitude in each unsigned orientation bin.
inline Matrix OrientationHistograms(const Gradient& gradient, cv::Size tiles) {
  Matrix histograms(tiles.area(), kOrientationBins);
  cv::Mat1f share(gradient.turns.size());
  for (int bin = 0; bin < kOrientationBins; ++bin) {
    OrientationBinWeights(gradient, bin, kOrientationBins, 0.5f, share[0]);
    histograms.col(bin) = TileMeans(share, tiles);
  }
  return histograms;
}

// Scales each row towards unit length. `softness`, a fraction of the mean length, keeps the row of
// a nearly flat tile short, so that its noise does not count as structure.
inline void NormaliseTiles(Eigen::Ref<Matrix> tiles, float softness) {
  const Eigen::ArrayXf lengths = tiles.rowwise().norm();
  tiles.array().colwise() /= lengths + (softness * lengths.mean() + 1e-4f);
}

}  // namespace fathom
