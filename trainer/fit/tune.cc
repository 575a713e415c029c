#include "trainer/fit/tune.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/base/statistics.h"
#include "engine/stages/transfer/fuse.h"
#include "trainer/ingest/holdout.h"
#include "trainer/ingest/training_set.h"

namespace fathom {
namespace {

constexpr std::array kKs = {2, 4, 8, 16, 28, 44, 64, 96};
constexpr int kWeightSteps = 3;  // Each weight is 0, 1 or 2 before they are scaled to sum to 1.
constexpr int kSample = 512;
constexpr float kPriorWeight = 8;
// Only about this many grid points are tried for each pair. The prior is so strong that a point
// with a high mean error hardly ever wins.
constexpr int kShortlist = 48;

// Returns every distinct set of weights. Equal weights come first, so that they win ties.
std::vector<DescriptorWeights> MakeWeightGrid() {
  std::vector<DescriptorWeights> grid = {kEqualWeights};
  for (int code = 1; code < std::pow(kWeightSteps, kOwnDescriptors); ++code) {
    DescriptorWeights weights{};
    for (int rest = code; float& weight : std::span(weights).first(kOwnDescriptors)) {
      weight = rest % kWeightSteps;
      rest /= kWeightSteps;
    }
    const float sum = std::reduce(weights.begin(), weights.end());
    for (float& weight : weights) weight /= sum;
    if (std::ranges::count(grid, weights) == 0) grid.push_back(weights);
  }
  return grid;
}

// Measures a fused map's error in log depth plus its scale-invariant error. The second term
// corresponds to the paper's correlation, which ignores scale.
class FusionError {
 public:
  explicit FusionError(const CoarseDepth& depth) {
    const cv::Mat1f truth = Unpack(depth);
    const Cells cells(truth[0]);
    shares_ = (!cells.isNaN()).cast<float>();
    shares_ /= std::max(shares_.sum(), 1.0f);
    truth_ = cells.isNaN().select(0, cells);
  }

  float Of(const cv::Mat1f& fused) const {
    const Array error = Cells(fused[0]) - truth_;
    const float offset = (shares_ * error).sum();
    return std::log((shares_ * (error.abs() + 2 * (error - offset).abs())).sum() + 1e-3f);
  }

 private:
  using Array = Eigen::Array<float, kCoarseGrid.cells(), 1>;
  using Cells = Eigen::Map<const Array>;

  Array truth_;
  Array shares_;
};

// `rows` has the weights to try, and `search` has the weights that retrieve the candidates.
struct WeightGrid {
  std::vector<DescriptorWeights> rows = MakeWeightGrid();
  std::optional<DescriptorWeights> search;
  int budget = 0;
};

const WeightGrid kOwnGrid;

// Adds the pair's errors to `surface`, skipping the points that are infinite.
ErrorSurface SurfaceOf(const ModelParameters& model, int pair, const WeightGrid& grid,
                       ErrorSurface surface) {
  const FusionError error(model.coarse_depths[pair]);
  for (const HoldoutKind kind : kHoldoutKinds) {
    const SearchResult found = Search(model.index, model.index.entries[EntryOf(pair)].signature,
                                      {.holdout = HoldoutOf(model.index, pair, kind),
                                       .weights = grid.search,
                                       .budget = grid.budget});
    for (int w = 0; w < surface.rows() && !found.candidates.empty(); ++w) {
      if (std::isinf(surface.row(w).minCoeff())) continue;
      const std::vector<Neighbour> ranked = Rank(found.candidates, grid.rows[w], kKs.back() + 1);
      for (int k = 0; k < surface.cols(); ++k) {
        if (std::isinf(surface(w, k))) continue;
        surface(w, k) += error.Of(Fuse(model.coarse_depths, TopK(ranked, kKs[k])).log_depth);
      }
    }
  }
  return surface;
}

ErrorSurface MeanSurface(const ModelParameters& model, const WeightGrid& grid,
                         const Workers& workers) {
  const std::vector<int> sample = EvenSample(model.views.size(), kSample);
  std::vector<ErrorSurface> surfaces(sample.size());
  const ErrorSurface zero = ErrorSurface::Zero(grid.rows.size(), kKs.size());
  workers.Run("Weighing descriptors", sample.size(),
              [&](int i) { surfaces[i] = SurfaceOf(model, sample[i], grid, zero); });
  ErrorSurface sum = zero;
  for (const ErrorSurface& surface : surfaces) sum += surface;
  return sum / surfaces.size();
}

TransferParameters BestOn(const WeightGrid& grid, const ErrorSurface& surface) {
  int weights = 0;
  int k = 0;
  surface.minCoeff(&weights, &k);
  return {grid.rows[weights], static_cast<float>(kKs[k])};
}

}  // namespace

ErrorSurface MeanErrorSurface(const ModelParameters& model, const Workers& workers) {
  return MeanSurface(model, kOwnGrid, workers);
}

TransferParameters BestParameters(const ErrorSurface& surface) { return BestOn(kOwnGrid, surface); }

TransferParameters TuneBackbone(const ModelParameters& model, const Workers& workers) {
  WeightGrid grid{.rows = {}};
  for (const float share : {0.1f, 0.2f, 0.35f, 0.5f, 0.7f}) {
    DescriptorWeights& weights = grid.rows.emplace_back(model.index.weights);
    for (float& weight : weights) weight *= 1 - share;
    weights[kBackboneDescriptor] = share;
  }
  grid.search = grid.rows[grid.rows.size() / 2];
  return BestOn(grid, MeanSurface(model, grid, workers));
}

void TunePairs(ModelParameters& model, const ErrorSurface& mean, const Workers& workers) {
  const float limit =
      Quantile(std::vector(mean.data(), mean.data() + mean.size()), 1.0 * kShortlist / mean.size());
  const ErrorSurface prior =
      (mean.array() <= limit).select(kPriorWeight * mean, std::numeric_limits<float>::infinity());
  const WeightGrid grid{.budget = kMinSearchBudget};
  workers.Run("Tuning each pair", model.views.size(), [&](int pair) {
    const TransferParameters best = BestParameters(SurfaceOf(model, pair, grid, prior));
    model.index.entries[EntryOf(pair)].parameters = best;
    model.index.entries[EntryOf(pair) + 1].parameters = best;
  });
}

}  // namespace fathom
