#include <iostream>

#include <nlohmann/json.hpp>

#include "client/cli/batch.h"
#include "client/cli/commands.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "program/progress.h"
#include "program/run.h"
#include "program/score_table.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

struct Outcome {
  Scores scores;
  v1::EstimateDepthResponse reply;  // Without its maps.
};

absl::StatusOr<Outcome> Evaluate(const Context& context, const EvalFlags& flags,
                                 const PairFiles& files) {
  ASSIGN_OR_RETURN(Pair pair, ReadPair(files, flags.depth_units_per_metre));
  Outcome outcome;
  ASSIGN_OR_RETURN(outcome.reply, About(files.image.string(),
                                        context.EstimateFullSize(std::move(pair.image_file))));
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(outcome.reply.depth()));
  ASSIGN_OR_RETURN(outcome.scores,
                   About(files.depth.string(), Score(depth_m, pair.depth_m, flags.eigen_crop)));
  outcome.reply.clear_depth();
  return outcome;
}

absl::Status PrintScores(const std::vector<Outcome>& outcomes, bool json) {
  const v1::EstimateDepthResponse& first = outcomes.front().reply;
  std::vector<Scores> scores;
  int registered = 0;
  for (const Outcome& outcome : outcomes) {
    if (outcome.reply.model_version() != first.model_version()) {
      return absl::AbortedError("the server changed its model during the run; run it again");
    }
    scores.push_back(outcome.scores);
    registered += outcome.reply.registered_views() > 0;
  }
  nlohmann::ordered_json result = ToJson(Average(scores));
  if (json) {
    result.update({{"method", Name(first.method())},
                   {"model_version", first.model_version()},
                   {"registered", registered}});
    PrintJson(result);
  } else {
    std::cout << ScoreHeading(absl::StrCat("version ", first.model_version()))
              << ScoreRow(Name(first.method()), result) << registered << " of " << scores.size()
              << " images registered to a training image\n";
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunEval(const Context& context, const EvalFlags& flags) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(flags.dataset));
  std::vector<absl::StatusOr<Outcome>> results(dataset.pairs.size());
  Workers{BatchConcurrency(), /*show_progress=*/true}.Run("Scoring", results.size(), [&](int i) {
    results[i] = Evaluate(context, flags, dataset.pairs[i]);
  });

  std::vector<std::string> problems = dataset.problems;
  std::vector<Outcome> outcomes;
  for (absl::StatusOr<Outcome>& result : results) {
    if (result.ok()) {
      outcomes.push_back(*std::move(result));
    } else {
      problems.emplace_back(result.status().message());
    }
  }
  for (const std::string& problem : problems) PrintProblem(problem);
  if (!outcomes.empty()) RETURN_IF_ERROR(PrintScores(outcomes, context.json));
  if (problems.empty()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(problems.size(), " of the pairs could not be scored"));
}

}  // namespace fathom
