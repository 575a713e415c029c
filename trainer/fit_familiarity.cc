#include "trainer/fit_familiarity.h"

#include <Eigen/Cholesky>

#include "engine/base/statistics.h"
#include "trainer/parts.h"

namespace fathom {
namespace {

constexpr int kMostImages = 2000;
constexpr double kAdmitted = 0.98;

Population FitGaussian(const Matrix& statistics) {
  Population population{.mean = statistics.colwise().mean()};
  const Matrix centred = statistics.rowwise() - population.mean;
  Eigen::MatrixXd covariance =
      Multiply(centred.transpose(), centred).cast<double>() / centred.rows();
  // Shrunk towards its diagonal, the more so the fewer the images.
  covariance.diagonal() *= 1.6 + 50.0 / centred.rows();
  covariance.diagonal().array() += 1e-7;
  population.whitening = covariance.llt()
                             .matrixU()
                             .solve(Eigen::MatrixXd::Identity(centred.cols(), centred.cols()))
                             .cast<float>();
  return population;
}

Population FitPopulation(const Matrix& statistics, const Parts& parts) {
  std::vector<float> distances;
  for (int part = 0; part < parts.count; ++part) {
    const Population others =
        FitGaussian(statistics(parts.Without(part), Eigen::placeholders::all));
    for (int row = 0; row < statistics.rows(); ++row) {
      if (parts.of_pair[row] == part) distances.push_back(others.Distance(statistics.row(row)));
    }
  }
  Population population = FitGaussian(statistics);
  // A few odd images, such as black frames, must not open the door to everything.
  population.limit = std::min(Quantile(distances, kAdmitted), 2 * Quantile(distances, 0.5));
  return population;
}

}  // namespace

absl::StatusOr<std::vector<Population>> FitPopulations(
    const TrainingSet& set, const Index& index,
    absl::FunctionRef<absl::StatusOr<RowVector>(int pair)> statistics_of, const Workers& workers) {
  std::vector<Population> populations;
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    const std::vector<int> pairs = set.SampleOf(dataset, kMostImages);
    if (pairs.size() < kLeastPairsToStack) continue;
    ASSIGN_OR_RETURN(const RowVector first, statistics_of(pairs[0]));
    Matrix statistics(pairs.size(), first.size());
    std::vector<int32_t> scenes(pairs.size());
    RETURN_IF_ERROR(workers.Try("Measuring the usual", pairs.size(), [&](int i) -> absl::Status {
      ASSIGN_OR_RETURN(statistics.row(i), statistics_of(pairs[i]));
      scenes[i] = index.scene_of_pair[pairs[i]];
      return absl::OkStatus();
    }));
    populations.push_back(FitPopulation(statistics, Divide(scenes)));
  }
  return populations;
}

}  // namespace fathom
