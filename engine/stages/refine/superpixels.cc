#include "engine/stages/refine/superpixels.h"

#include <algorithm>
#include <numeric>

#include "engine/simd/filter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/refine/superpixels.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr int kFeatures = Centre::channels;
constexpr float kGreyLevelsPerPixel = 3;  // SLIC's compactness.

PixelFeatures Features(const cv::Mat3b& bgr) {
  PixelFeatures features;
  for (cv::Mat1f& plane : features) plane.create(bgr.size());

  for (int y = 0; y < bgr.rows; ++y) {
    for (int x = 0; x < bgr.cols; x += kLanes) {
      const auto [blue, green, red] = LoadBgr(bgr[y][x].val);
      const Floats lightness = (blue + green + green + red) * All(0.25f);
      Store(lightness, features[0][y] + x);
      Store(red - green, features[1][y] + x);
      Store(blue - lightness, features[2][y] + x);
      Store(hn::Iota(kF, x) * All(kGreyLevelsPerPixel), features[3][y] + x);
      Store(All(y * kGreyLevelsPerPixel), features[4][y] + x);
    }
  }
  return features;
}

// Returns planes of the centres' features and then their labels, each repeated across its cell's
// columns and padded with centres too distant to be chosen. A pixel's nine candidates are then nine
// plain vector loads.
std::array<cv::Mat1f, kFeatures + 1> Spread(const std::vector<Centre>& centres, cv::Size lattice) {
  std::array<cv::Mat1f, kFeatures + 1> spread;
  for (int f = 0; f <= kFeatures; ++f) {
    spread[f] = cv::Mat1f(lattice.height + 2, (lattice.width + 2) * kSeedSpacing, 1e9f);
    for (int y = 0, seed = 0; y < lattice.height; ++y) {
      for (int x = 0; x < lattice.width; ++x, ++seed) {
        std::fill_n(spread[f][y + 1] + (x + 1) * kSeedSpacing, kSeedSpacing,
                    f < kFeatures ? centres[seed][f] : seed);
      }
    }
  }
  return spread;
}

cv::Mat1i Assign(const PixelFeatures& pixels, const std::vector<Centre>& centres) {
  cv::Mat1i labels(pixels[0].size());
  const auto spread = Spread(centres, labels.size() / kSeedSpacing);
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; x += kLanes) {
      std::array<Floats, kFeatures> pixel;
      for (int f = 0; f < kFeatures; ++f) pixel[f] = Load(pixels[f][y] + x);
      Floats nearest = All(1e30f);
      Floats label = All(0);
      HWY_UNROLL(9)
      for (int candidate = 0; candidate < 9; ++candidate) {
        const int at =
            (y / kSeedSpacing + candidate / 3) * spread[0].cols + x + candidate % 3 * kSeedSpacing;
        Floats distance = All(0);
        for (int f = 0; f < kFeatures; ++f) {
          const Floats difference = pixel[f] - Load(spread[f][0] + at);
          distance = hn::MulAdd(difference, difference, distance);
        }
        label = hn::IfThenElse(distance < nearest, Load(spread[kFeatures][0] + at), label);
        nearest = hn::Min(nearest, distance);
      }
      hn::StoreU(hn::ConvertTo(kI, label), kI, labels[y] + x);
    }
  }
  return labels;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {
namespace {

PixelFeatures ComputeFeatures(const cv::Mat3b& bgr) { FATHOM_DISPATCH(Features, bgr); }

// A quarter of the pixels place a centre well enough.
void MoveCentres(const PixelFeatures& pixels, Superpixels& superpixels) {
  std::vector<Centre> sums(superpixels.centres.size());
  std::vector<int> counts(sums.size());
  for (int y = 0; y < superpixels.labels.rows; y += 2) {
    for (int x = y / 2 % 2; x < superpixels.labels.cols; x += 2) {
      const int seed = superpixels.labels(y, x);
      for (int f = 0; f < pixels.size(); ++f) sums[seed][f] += pixels[f](y, x);
      ++counts[seed];
    }
  }
  for (int seed = 0; seed < sums.size(); ++seed) {
    if (counts[seed] > 0) superpixels.centres[seed] = sums[seed] / counts[seed];
  }
}

}  // namespace

cv::Mat1i AssignToCentres(const PixelFeatures& pixels, const std::vector<Centre>& centres) {
  FATHOM_DISPATCH(Assign, pixels, centres);
}

Superpixels FindSuperpixels(const cv::Mat3b& bgr) {
  constexpr int kMoves = 2;
  const PixelFeatures pixels = ComputeFeatures(bgr);
  Superpixels superpixels{.lattice = bgr.size() / kSeedSpacing};
  superpixels.centres.resize(superpixels.lattice.area());
  for (int f = 0; f < pixels.size(); ++f) {
    const cv::Mat1f means = PoolCells(pixels[f], superpixels.lattice);
    for (int seed = 0; seed < means.total(); ++seed) superpixels.centres[seed][f] = means[0][seed];
  }
  superpixels.labels = AssignToCentres(pixels, superpixels.centres);
  for (int move = 0; move < kMoves; ++move) {
    MoveCentres(pixels, superpixels);
    superpixels.labels = AssignToCentres(pixels, superpixels.centres);
  }
  return superpixels;
}

}  // namespace fathom
#endif
