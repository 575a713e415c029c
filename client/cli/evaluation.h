// Scoring a data set through the service.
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
  v1::EstimateDepthResponse reply;  // Without its maps.
  Scores scores;
  std::optional<UncertaintyScores> uncertainty;  // If the request asks for it.
  std::vector<Scores> baselines;                 // For each of the model's mean depth maps.
};

struct Evaluation {
  std::vector<Outcome> outcomes;  // At least one, all from one model version.
  Scores mean;
  Scores baseline;  // The best of the model's mean depth maps.
  std::vector<std::string> remarks;
};

// Fails, before the work is done, if the report may not be written.
absl::Status CheckReportPath(const Context& context, const EvalFlags& flags,
                             const Dataset& dataset);

absl::Status WriteReport(const Context& context, const EvalFlags& flags,
                         const Evaluation& evaluation);

}  // namespace fathom
