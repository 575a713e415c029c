// `fathom eval` scores a data set through the service, with these types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"

namespace fathom {

struct Outcome {
  PairFiles files;
  v1::EstimateDepthResponse reply;  // The reply's maps have been removed.
  Scores scores;
  std::optional<UncertaintyScores> uncertainty;  // This is set if the request asks for it.
  std::vector<Scores> baselines;                 // Each mean depth map has one score.
};

struct Evaluation {
  std::vector<Outcome> outcomes;  // There is at least one, and all share one model version.
  Scores mean;
  Scores baseline;  // These are the scores of the model's best mean depth map.
  std::vector<std::string> remarks;
};

struct EstimatedPair {
  Pair pair;  // Its depth is the part of the truth that is scored.
  v1::EstimateDepthResponse reply;
};

// Sends a pair's image with its camera and any simulated evidence, which is the same on every run.
absl::StatusOr<EstimatedPair> EstimatePair(const Context& context, const EvalFlags& flags,
                                           const PairFiles& files);

// Checks that the report may be written, so that a bad path fails before the evaluation runs.
absl::Status CheckReportPath(const Context& context, const EvalFlags& flags,
                             const Dataset& dataset);

absl::Status WriteReport(const Context& context, const EvalFlags& flags,
                         const Evaluation& evaluation);

}  // namespace fathom
