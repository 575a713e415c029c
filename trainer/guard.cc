#include "trainer/guard.h"

#include <cmath>

#include <absl/strings/str_format.h>

#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/try_out.h"

namespace fathom {
namespace {

// Each image's AbsRel.
absl::StatusOr<Eigen::ArrayXd> Errors(const Model& model, const Validation& validation,
                                      const Workers& workers) {
  Eigen::ArrayXd errors(validation.dataset.pairs.size());
  RETURN_IF_ERROR(workers.Try("Validating", errors.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair,
                     ReadPair(validation.dataset.pairs[i], validation.depth_units_per_metre));
    ASSIGN_OR_RETURN(const Estimate estimate,
                     EstimateDepth(model, pair.image_file,
                                   {.fov_degrees = validation.fov_degrees ? validation.fov_degrees
                                                                          : pair.fov_degrees}));
    ASSIGN_OR_RETURN(const Scores scores, Score(estimate.depth_m, pair.depth_m));
    errors[i] = scores.abs_rel;
    return absl::OkStatus();
  }));
  return errors;
}

}  // namespace

absl::Status CheckValidation(const Validation& validation, const Workers& workers) {
  const Dataset& dataset = validation.dataset;
  if (!dataset.problems.empty()) return absl::InvalidArgumentError(dataset.problems.front());
  return workers.Try("Reading validation", dataset.pairs.size(), [&](int i) {
    return ReadPair(dataset.pairs[i], validation.depth_units_per_metre).status();
  });
}

bool IsClearlyWorse(const Eigen::ArrayXd& candidate, const Eigen::ArrayXd& current) {
  const Eigen::ArrayXd rises = candidate - current;
  const double variance =
      (rises - rises.mean()).square().sum() / std::max<double>(rises.size() - 1, 1);
  return rises.mean() > std::max(0.05 * current.mean(), 2 * std::sqrt(variance / rises.size()));
}

absl::StatusOr<Comparison> CompareWithCurrent(const Model& candidate, const fs::path& store,
                                              const Validation& validation,
                                              const Workers& workers) {
  ASSIGN_OR_RETURN(const Eigen::ArrayXd errors, Errors(candidate, validation, workers));
  Comparison comparison{.summary =
                            absl::StrFormat("AbsRel on the validation set is %.4f", errors.mean())};
  ASSIGN_OR_RETURN(const std::vector<int64_t> versions, ListVersions(store));
  for (const int64_t version : versions) {
    const absl::StatusOr<Model> current = LoadVersion(store, version);
    if (!current.ok() || !TryOut(*current).ok()) continue;  // As servers do.
    ASSIGN_OR_RETURN(const Eigen::ArrayXd before, Errors(*current, validation, workers));
    absl::StrAppendFormat(&comparison.summary, ", and version %d has %.4f", version, before.mean());
    comparison.clearly_worse = IsClearlyWorse(errors, before);
    break;
  }
  return comparison;
}

}  // namespace fathom
