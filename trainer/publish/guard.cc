#include "trainer/publish/guard.h"

#include <cmath>

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "engine/base/statistics.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/simd/matrix.h"
#include "engine/smoke_test.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {
namespace {

// A scale error above this factor comes from a wrong depth unit, and not from a weak model.
constexpr double kMaxScaleError = 2;

struct Errors {
  Eigen::ArrayXd abs_rel;  // This has one value for each image.
  double scale;            // This is the median of ScaleOf() over the images.
};

// Returns the geometric mean of estimate / truth over the pixels that have ground truth.
double ScaleOf(const cv::Mat1f& estimate_m, const cv::Mat1f& truth_m) {
  const cv::Mat1f log_ratio =
      ResampleMeasured(estimate_m, kViewGrid.size()) - ResampleMeasured(truth_m, kViewGrid.size());
  const auto holes = Flat(log_ratio).isNaN();
  return std::exp(holes.select(0, Flat(log_ratio)).sum() / std::max<double>((!holes).count(), 1));
}

absl::StatusOr<Errors> MeasureErrors(const Model& model, const Validation& validation,
                                     const Workers& workers) {
  Eigen::ArrayXd abs_rel(validation.dataset.pairs.size());
  std::vector<double> scales(abs_rel.size());
  RETURN_IF_ERROR(workers.Try("Validating", abs_rel.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair,
                     ReadPair(validation.dataset.pairs[i], validation.depth_units_per_metre));
    const auto [fov_degrees, calibration] =
        CameraOf(validation.dataset.pairs[i], validation.camera);
    ASSIGN_OR_RETURN(const Estimate estimate,
                     EstimateDepth(model, pair.image_file,
                                   {.fov_degrees = fov_degrees, .calibration = calibration}));
    ASSIGN_OR_RETURN(const Scores scores, Score(estimate.depth_m, pair.depth_m));
    abs_rel[i] = scores.abs_rel;
    scales[i] = ScaleOf(estimate.depth_m, pair.depth_m);
    return absl::OkStatus();
  }));
  return Errors{abs_rel, Quantile(scales, 0.5)};
}

}  // namespace

absl::Status CheckValidation(const Validation& validation, const Workers& workers) {
  const Dataset& dataset = validation.dataset;
  if (!dataset.problems.empty()) return absl::InvalidArgumentError(dataset.problems.front());
  const absl::Status read = workers.Try("Reading validation", dataset.pairs.size(), [&](int i) {
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(dataset.pairs[i], validation.depth_units_per_metre));
    return About(dataset.pairs[i].Name(), validation.camera.CheckFits(pair.frame.image.size()));
  });
  // The readers' messages suggest --depth-scale, which does not apply to validation pairs.
  return {read.code(),
          absl::StrReplaceAll(read.message(), {{"--depth-scale", "--validate-depth-scale"}})};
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
  ASSIGN_OR_RETURN(const Errors errors, MeasureErrors(candidate, validation, workers));
  Comparison comparison{
      .summary = absl::StrFormat("AbsRel on the validation set is %.4f", errors.abs_rel.mean())};
  if (std::max(errors.scale, 1 / errors.scale) > kMaxScaleError) {
    comparison.objection = absl::StrFormat(
        "its depths are %.3g times the validation set's (check --depth-scale and "
        "--validate-depth-scale)",
        errors.scale);
  }
  ASSIGN_OR_RETURN(const std::vector<int64_t> versions, ListVersions(store));
  for (const int64_t version : versions) {
    const absl::StatusOr<Model> current = LoadVersion(store, version);
    if (!current.ok() || !SmokeTest(*current).ok()) continue;  // Servers skip such versions too.
    ASSIGN_OR_RETURN(const Errors before, MeasureErrors(*current, validation, workers));
    absl::StrAppendFormat(&comparison.summary, ", and version %d has %.4f", version,
                          before.abs_rel.mean());
    if (IsClearlyWorse(errors.abs_rel, before.abs_rel)) {
      comparison.objection = absl::StrCat(
          "it is clearly worse", comparison.objection ? ", and " + *comparison.objection : "");
    }
    break;
  }
  return comparison;
}

}  // namespace fathom
