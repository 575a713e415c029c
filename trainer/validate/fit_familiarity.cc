#include "trainer/validate/fit_familiarity.h"

#include <Eigen/Cholesky>

#include "engine/base/statistics.h"
#include "trainer/ingest/folds.h"

namespace fathom {
namespace {

constexpr int kMaxImages = 2000;
constexpr double kAdmitted = 0.98;

FeatureGaussian FitGaussian(const Matrix& statistics) {
  FeatureGaussian gaussian{.mean = statistics.colwise().mean()};
  const Matrix centred = statistics.rowwise() - gaussian.mean;
  Eigen::MatrixXd covariance =
      Multiply(centred.transpose(), centred).cast<double>() / centred.rows();
  // The covariance is shrunk towards its diagonal, more strongly when there are few images.
  covariance.diagonal() *= 1.6 + 50.0 / centred.rows();
  covariance.diagonal().array() += 1e-7;
  gaussian.whitening = covariance.llt()
                           .matrixU()
                           .solve(Eigen::MatrixXd::Identity(centred.cols(), centred.cols()))
                           .cast<float>();
  return gaussian;
}

FeatureGaussian FitGaussianWithLimit(const Matrix& statistics, const Folds& folds) {
  std::vector<float> distances;
  for (int fold = 0; fold < folds.count; ++fold) {
    const FeatureGaussian others =
        FitGaussian(statistics(folds.Without(fold), Eigen::placeholders::all));
    for (int row = 0; row < statistics.rows(); ++row) {
      if (folds.of_pair[row] == fold) distances.push_back(others.Distance(statistics.row(row)));
    }
  }
  FeatureGaussian gaussian = FitGaussian(statistics);
  // The limit is capped, so that a few outliers, such as black frames, cannot make all images pass.
  gaussian.limit = std::min(Quantile(distances, kAdmitted), 2 * Quantile(distances, 0.5));
  return gaussian;
}

}  // namespace

absl::StatusOr<std::vector<FeatureGaussian>> FitGaussians(
    const TrainingSet& set, const Index& index, absl::FunctionRef<bool(int pair)> has_statistics,
    absl::FunctionRef<absl::StatusOr<RowVector>(int pair)> statistics_of, const Workers& workers) {
  std::vector<FeatureGaussian> gaussians;
  // The first group pools the data sets that are too small to have a Gaussian each.
  std::vector<std::vector<int>> groups(1);
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    const std::vector<int> pairs = EvenSampleIf(set.PairsOf(dataset), kMaxImages, has_statistics);
    std::vector<int>& group = pairs.size() < kMinPairsToStack ? groups[0] : groups.emplace_back();
    group.insert(group.end(), pairs.begin(), pairs.end());
  }
  groups[0] = EvenSample(groups[0], kMaxImages);
  for (const std::vector<int>& pairs : groups) {
    if (pairs.size() < kMinPairsToStack) continue;
    ASSIGN_OR_RETURN(const RowVector first, statistics_of(pairs[0]));
    Matrix statistics(pairs.size(), first.size());
    std::vector<int32_t> scenes(pairs.size());
    RETURN_IF_ERROR(workers.Try("Measuring familiarity", pairs.size(), [&](int i) -> absl::Status {
      ASSIGN_OR_RETURN(statistics.row(i), statistics_of(pairs[i]));
      scenes[i] = index.scene_of_pair[pairs[i]];
      return absl::OkStatus();
    }));
    gaussians.push_back(FitGaussianWithLimit(statistics, SplitIntoFolds(scenes)));
  }
  return gaussians;
}

}  // namespace fathom
