// Dense, upright SURF (Bay et al.): one 64-value descriptor centred on each tile. A tile has 4x4
// regions, and each holds the sums of the Haar responses dx, dy, |dx| and |dy|.
#include <array>

#include "engine/stages/describe/descriptors.h"
#include "engine/stages/describe/tiles.h"

namespace fathom {

Matrix DescribeSurf(const Pyramid& pyramid) {
  constexpr int kRegions = 4;
  constexpr std::array kHaar = {0.0f, -1.0f, 1.0f};
  constexpr std::array kBox = {0.0f, 1.0f, 1.0f};
  const cv::Size tiles(4, 3);
  const cv::Mat1f& plane = pyramid.logarithmic[1];
  const cv::Mat1f dx = FilterColumns(FilterRows(plane, kHaar), kBox);
  const cv::Mat1f dy = FilterColumns(FilterRows(plane, kBox), kHaar);
  const std::array<cv::Mat1f, 4> responses = {dx, dy, cv::Mat1f(cv::abs(dx)),
                                              cv::Mat1f(cv::abs(dy))};

  Matrix sums(tiles.area(), responses.size() * kRegions * kRegions);
  for (int response = 0; response < responses.size(); ++response) {
    const cv::Mat1f means = PoolCells(responses[response], tiles * kRegions);
    for (int y = 0; y < means.rows; ++y) {
      for (int x = 0; x < means.cols; ++x) {
        const int region = y % kRegions * kRegions + x % kRegions;
        sums(y / kRegions * tiles.width + x / kRegions, region * responses.size() + response) =
            means(y, x);
      }
    }
  }
  NormaliseTiles(sums, 0.2f);
  return sums;
}

}  // namespace fathom
