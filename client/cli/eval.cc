#include <iostream>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "client/cli/evaluation.h"
#include "client/cli/scale_tally.h"
#include "common/progress.h"
#include "common/run.h"
#include "common/score_table.h"
#include "engine/base/checksums.h"
#include "engine/base/statistics.h"
#include "engine/dataset/alignment.h"
#include "proto/cameras.h"
#include "proto/evidence.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

absl::StatusOr<Outcome> Evaluate(const Context& context, const EvalFlags& flags,
                                 const PairFiles& files) {
  ASSIGN_OR_RETURN(EstimatedPair estimated, EstimatePair(context, flags, files));
  const Pair& pair = estimated.pair;
  Outcome outcome{files, std::move(estimated.reply)};
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(outcome.reply.depth()));
  ASSIGN_OR_RETURN(outcome.scores,
                   About(files.DepthName(), Score(depth_m, pair.depth_m, flags.eigen_crop)));
  if (context.request.uncertainty()) {
    ASSIGN_OR_RETURN(const cv::Mat1f uncertainty, FloatsOf(outcome.reply.uncertainty()));
    outcome.uncertainty = ScoreUncertainty(depth_m, uncertainty, pair.depth_m, flags.eigen_crop);
  }
  for (const v1::Map& map : context.model.mean_depths()) {
    ASSIGN_OR_RETURN(const cv::Mat1f mean_m, FloatsOf(map));
    ASSIGN_OR_RETURN(outcome.baselines.emplace_back(),
                     Score(mean_m, pair.depth_m, flags.eigen_crop));
  }
  // The maps are deleted, because clearing them would keep their memory.
  delete outcome.reply.release_depth();
  delete outcome.reply.release_uncertainty();
  return outcome;
}

template <class Pick>
Scores AverageOf(const std::vector<Outcome>& outcomes, Pick pick) {
  std::vector<Scores> scores(outcomes.size());
  std::ranges::transform(outcomes, scores.begin(), pick);
  return Average(scores);
}

void SummariseUncertainty(Evaluation& evaluation, Json& json) {
  const double images = evaluation.outcomes.size();
  double coverage = 0;
  double certain_abs_rel = 0;
  std::vector<double> medians;
  std::vector<double> metric_coverages;
  for (const Outcome& outcome : evaluation.outcomes) {
    if (!outcome.uncertainty) continue;
    coverage += outcome.uncertainty->coverage / images;
    certain_abs_rel += outcome.uncertainty->certain_abs_rel / images;
    medians.push_back(outcome.uncertainty->median);
    if (outcome.reply.scale() == v1::SCALE_METRIC)
      metric_coverages.push_back(outcome.uncertainty->coverage);
  }
  const double median = Quantile(medians, 0.5);
  json.update({{"coverage", coverage},
               {"certain_abs_rel", certain_abs_rel},
               {"median_uncertainty", median}});
  evaluation.remarks.push_back(
      absl::StrFormat("The 90%% interval covers %.1f%% of pixels, with a median u of %.3f; without "
                      "each image's least "
                      "certain fifth, AbsRel is %.4f",
                      100 * coverage, median, certain_abs_rel));
  if (metric_coverages.empty()) return;
  const double metric_coverage = cv::mean(metric_coverages)[0];
  json["metric_coverage"] = metric_coverage;
  evaluation.remarks.push_back(
      absl::StrFormat("In the metric replies, it covers %.1f%%", 100 * metric_coverage));
}

// Fills in the rest of `evaluation`, and returns it as JSON.
Json SummariseScores(const Context& context, const EvalFlags& flags, Evaluation& evaluation) {
  const std::vector<Outcome>& outcomes = evaluation.outcomes;
  evaluation.mean = AverageOf(outcomes, &Outcome::scores);
  for (size_t i = 0; i < outcomes.front().baselines.size(); ++i) {
    const Scores baseline = AverageOf(outcomes, [&](const Outcome& o) { return o.baselines[i]; });
    if (i == 0 || baseline.abs_rel < evaluation.baseline.abs_rel) evaluation.baseline = baseline;
  }
  ScaleTally scales;
  int registered = 0;
  for (const Outcome& outcome : outcomes) {
    scales.Add(outcome.reply);
    registered += outcome.reply.registered_views() > 0;
  }
  Json json = ToJson(evaluation.mean);
  json.update({{"method", Name(outcomes.front().reply.method())},
               {"quality", Name(context.request.quality())},
               {"model_version", outcomes.front().reply.model_version()},
               {"registered", registered},
               {"relative", scales.relative()},
               {"mean_depth", ToJson(evaluation.baseline)}});
  evaluation.remarks = {
      absl::StrCat(registered, " of ", outcomes.size(), " images registered to a training image"),
      scales.Summary()};
  if (flags.simulated || context.request.has_evidence()) json["evidence"] = scales.EvidenceJson();
  if (flags.simulated && flags.simulated->kind == Sensor::Kind::kHoles)
    evaluation.remarks.emplace_back("Scores are within the simulated holes");
  if (outcomes.front().uncertainty) SummariseUncertainty(evaluation, json);
  return json;
}

absl::Status Present(const Context& context, const EvalFlags& flags, Evaluation& evaluation) {
  for (const Outcome& outcome : evaluation.outcomes) {
    if (outcome.reply.model_version() != context.model.model_version()) {
      return absl::AbortedError("the server changed its model during the run; run it again");
    }
  }
  const Json json = SummariseScores(context, flags, evaluation);
  if (context.json) {
    PrintJson(json);
  } else {
    std::cout << ScoreHeading(absl::StrCat("version ", context.model.model_version()))
              << ScoreRow("mean depth", json.at("mean_depth"))
              << ScoreRow(json.at("method").get<std::string>(), json)
              << absl::StrJoin(evaluation.remarks, "\n") << "\n";
  }
  return flags.report.empty() ? absl::OkStatus() : WriteReport(context, flags, evaluation);
}

}  // namespace

absl::StatusOr<EstimatedPair> EstimatePair(const Context& context, const EvalFlags& flags,
                                           const PairFiles& files) {
  ASSIGN_OR_RETURN(Pair pair, ReadPair(files, flags.depth_units_per_metre));
  v1::EstimateDepthRequest request = context.FullSizeRequest(std::move(pair.image_file));
  const GivenCamera given = CameraOf(files, context.camera);
  WriteCamera(given, request);
  if (flags.simulated) {
    ASSIGN_OR_RETURN(const Camera camera,
                     About(files.Name(), context.CameraInUse(given, pair.frame.image.camera)));
    ASSIGN_OR_RETURN(const Simulated simulated,
                     About(files.Name(), Simulate(*flags.simulated, flags.outlier_share,
                                                  pair.depth_m, camera, Crc32c(request.image()))));
    AddEvidence(simulated.measurements, request);
    pair.depth_m = simulated.truth_m;
  }
  ASSIGN_OR_RETURN(v1::EstimateDepthResponse reply,
                   About(files.Name(), context.client.Estimate(request)));
  return EstimatedPair{std::move(pair), std::move(reply)};
}

absl::Status RunEval(const Context& context, const EvalFlags& flags) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(flags.dataset, {.topics = flags.topics}));
  std::ranges::for_each(dataset.notes, PrintProblem);
  std::ranges::for_each(dataset.repeats, PrintProblem);
  if (!flags.report.empty()) RETURN_IF_ERROR(CheckReportPath(context, flags, dataset));
  if (!flags.allow_misaligned)
    RETURN_IF_ERROR(CheckAlignment(dataset, flags.depth_units_per_metre));
  std::vector<absl::StatusOr<Outcome>> results(dataset.pairs.size());
  Workers{BatchConcurrency(), /*show_progress=*/true}.Run("Scoring", results.size(), [&](int i) {
    results[i] = Evaluate(context, flags, dataset.pairs[i]);
  });

  std::vector<std::string> problems = dataset.problems;
  Evaluation evaluation;
  for (absl::StatusOr<Outcome>& result : results) {
    if (result.ok()) {
      evaluation.outcomes.push_back(*std::move(result));
    } else {
      problems.emplace_back(result.status().message());
    }
  }
  for (const std::string& problem : problems) PrintProblem(problem);
  if (!evaluation.outcomes.empty()) RETURN_IF_ERROR(Present(context, flags, evaluation));
  if (problems.empty()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(problems.size(), " of the pairs could not be scored"));
}

}  // namespace fathom
