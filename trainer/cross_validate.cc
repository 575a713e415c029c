#include "trainer/cross_validate.h"

#include "engine/dataset/scores.h"
#include "trainer/mean_depth.h"

namespace fathom {
namespace {

constexpr int kMostPairs = 1000;

struct Trial {
  Fold fold;
  std::optional<Method> method;  // Empty for the baseline.
  std::vector<Scores> scores;    // For each sampled pair.
  std::vector<ErrorSample> errors;
};

std::vector<Trial> PlanTrials(const Model& model, const std::vector<int>& pairs) {
  const std::vector<Scores> blank(pairs.size());
  std::vector<Trial> trials;
  for (const Fold fold : kFolds) {
    const Holdout first = HoldoutOf(model.index, pairs.front(), fold);
    const auto hidden = [&](int pair) { return first.Hides(model.index, EntryOf(pair)); };
    if (std::ranges::all_of(pairs, hidden)) continue;
    trials.push_back({fold, std::nullopt, blank});
    for (const Method method : MethodsOf(model)) {
      trials.push_back({fold, method, blank, std::vector<ErrorSample>(pairs.size())});
    }
  }
  return trials;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> CrossValidate(const Rehearsal& rehearsal, int dataset,
                                                     const Workers& workers,
                                                     ErrorsByMethod& errors) {
  const Model& model = rehearsal.model;
  const std::vector<int> pairs = rehearsal.set.SampleOf(dataset, kMostPairs);
  std::vector<Trial> trials = PlanTrials(model, pairs);
  const MeanDepth mean_depth(model, rehearsal.set.PairsOf(dataset));
  RETURN_IF_ERROR(workers.Try("Cross-validating", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, rehearsal.set.Read(pairs[i]));
    for (Trial& trial : trials) {
      Estimate estimate{};
      if (trial.method) {
        estimate = EstimateFrame(model, pair.frame,
                                 rehearsal.OptionsFor(pairs[i], trial.fold, *trial.method));
        trial.errors[i] = SampleErrors(estimate, pair.depth_m, pairs[i],
                                       rehearsal.parts.of_pair[pairs[i]], trial.fold);
      } else {
        estimate.depth_m = mean_depth.Without(HoldoutOf(model.index, pairs[i], trial.fold));
      }
      ASSIGN_OR_RETURN(trial.scores[i], Score(estimate.depth_m, pair.depth_m));
    }
    return absl::OkStatus();
  }));

  auto results = nlohmann::ordered_json::object();
  for (Trial& trial : trials) {
    results[Name(trial.fold)][trial.method ? Name(*trial.method) : "mean_depth"] =
        ToJson(Average(trial.scores));
    if (trial.method) std::ranges::move(trial.errors, std::back_inserter(errors[*trial.method]));
  }
  return results;
}

}  // namespace fathom
