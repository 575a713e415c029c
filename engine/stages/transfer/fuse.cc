#include "engine/stages/transfer/fuse.h"

#include <algorithm>
#include <functional>

#include "engine/simd/matrix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/transfer/fuse.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

static_assert(kCoarseGrid.cells() % kLanes == 0);

void AddMeasured(const CoarseDepth& depth, float weight, float* sums) {
  constexpr hn::Rebind<int16_t, decltype(kF)> kLevels;
  for (int i = 0; i < kCoarseGrid.cells(); i += kLanes) {
    const Floats level = hn::ConvertTo(kF, hn::PromoteTo(kI, hn::LoadU(kLevels, &depth.levels[i])));
    const Floats share = hn::IfThenElseZero(level != All(CoarseDepth::kMissing), All(weight));
    const Floats value = level * All(CoarseDepth::kStep);
    Floats term = share;
    for (int power = 0; power < 3; ++power, term *= value) {
      float* sum = sums + power * kCoarseGrid.cells() + i;
      Store(Load(sum) + term, sum);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {
namespace {

// A cell measured by less than this fraction of the total weight blends with its surroundings, so
// that one stray neighbour does not decide it alone.
constexpr float kTrustedShare = 0.1f;

// Stacks three planes vertically: the weighted sums of 1, of log depth and of its square.
struct Sums {
  cv::Mat1f planes = cv::Mat1f(3 * kCoarseGrid.height, kCoarseGrid.width, 0.0f);

  cv::Mat1f OfPower(int power) const {
    return planes.rowRange(power * kCoarseGrid.height, (power + 1) * kCoarseGrid.height);
  }
  void Add(const CoarseDepth& depth, float weight) {
    FATHOM_DISPATCH(AddMeasured, depth, weight, planes[0]);
  }
};

void AddMirrored(const cv::Mat1f& mirrored, cv::Mat1f& sum) {
  for (int y = 0; y < sum.rows; ++y) {
    std::transform(sum[y], sum[y] + sum.cols, std::reverse_iterator(mirrored[y] + sum.cols), sum[y],
                   std::plus());
  }
}

// Returns the neighbours' weights, reduced for scenes whose overall scale differs from the rest,
// such as a street among rooms. Two steps of mean shift find the common scale.
Eigen::ArrayXf ConsensusWeights(std::span<const CoarseDepth> depth_of_pair,
                                std::span<const Neighbour> neighbours) {
  constexpr float kScaleSpread = 0.5f;
  const int count = neighbours.size();
  Eigen::ArrayXf own(count);
  Eigen::ArrayXf scales(count);
  for (int i = 0; i < count; ++i) {
    own[i] = neighbours[i].weight;
    scales[i] = depth_of_pair[PairOf(neighbours[i].entry)].mean;
  }
  Eigen::ArrayXf weights = own;
  for (int step = 0; step < 2; ++step) {
    const Eigen::ArrayXf distances = ((scales - (weights * scales).sum()) / kScaleSpread).square();
    weights = own * ((distances.minCoeff() - distances) / 2).exp();
    weights /= weights.sum();
  }
  return weights;
}

}  // namespace

Fusion Fuse(std::span<const CoarseDepth> depth_of_pair, std::span<const Neighbour> neighbours) {
  Sums plain;
  Sums mirrored;
  const Eigen::ArrayXf weights = ConsensusWeights(depth_of_pair, neighbours);
  for (int i = 0; i < weights.size(); ++i) {
    const int entry = neighbours[i].entry;
    (IsMirrored(entry) ? mirrored : plain)
        .Add(depth_of_pair[PairOf(entry)], weights[i] / kTrustedShare);
  }
  AddMirrored(mirrored.planes, plain.planes);
  Fusion fusion{FillHoles(plain.OfPower(1), plain.OfPower(0)),
                FillHoles(plain.OfPower(2), plain.OfPower(0))};
  Flat(fusion.spread) = (Flat(fusion.spread) - Flat(fusion.log_depth).square()).max(0.0f).sqrt();
  Flat(fusion.log_depth) -= kNearBias * Flat(fusion.spread).square();
  return fusion;
}

}  // namespace fathom
#endif
