#include "trainer/validate/cross_validate.h"

#include "engine/dataset/scores.h"
#include "trainer/validate/mean_depth.h"

namespace fathom {
namespace {

constexpr int kMaxPairs = 1000;

struct Trial {
  HoldoutKind kind;
  std::optional<Method> method;  // The mean-depth baseline has no method.
  std::vector<Scores> scores;    // Each sampled pair has one element.
  std::vector<ErrorSample> errors;
};

std::vector<Trial> PlanTrials(const ModelParameters& model, const std::vector<int>& pairs) {
  const std::vector<Scores> blank(pairs.size());
  std::vector<Trial> trials;
  for (const HoldoutKind kind : kHoldoutKinds) {
    const Holdout first = HoldoutOf(model.index, pairs.front(), kind);
    const auto hidden = [&](int pair) { return first.Hides(model.index, EntryOf(pair)); };
    if (std::ranges::all_of(pairs, hidden)) continue;
    trials.push_back({kind, std::nullopt, blank});
    for (const Method method : MethodsOf(model)) {
      trials.push_back({kind, method, blank, std::vector<ErrorSample>(pairs.size())});
    }
  }
  return trials;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> CrossValidate(const HeldOutEstimator& held_out, int dataset,
                                                     const Workers& workers,
                                                     ErrorsByMethod& errors) {
  const ModelParameters& model = held_out.model;
  const std::vector<int> pairs = held_out.set.SampleOf(dataset, kMaxPairs);
  std::vector<Trial> trials = PlanTrials(model, pairs);
  const MeanDepth mean_depth(model, held_out.set.PairsOf(dataset));
  RETURN_IF_ERROR(workers.Try("Cross-validating", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, held_out.set.Read(pairs[i]));
    for (Trial& trial : trials) {
      TracedEstimate estimate{};
      if (trial.method) {
        estimate = held_out.Estimate(pair.frame, *trial.method,
                                     held_out.OverridesWithout(pairs[i], trial.kind));
        trial.errors[i] = SampleErrors(estimate.trace, pair.depth_m, pairs[i],
                                       held_out.folds.of_pair[pairs[i]], trial.kind);
      } else {
        estimate.depth_m = mean_depth.Without(HoldoutOf(model.index, pairs[i], trial.kind));
      }
      ASSIGN_OR_RETURN(trial.scores[i], Score(estimate.depth_m, pair.depth_m));
    }
    return absl::OkStatus();
  }));

  auto results = nlohmann::ordered_json::object();
  for (Trial& trial : trials) {
    results[Name(trial.kind)][trial.method ? Name(*trial.method) : "mean_depth"] =
        ToJson(Average(trial.scores));
    if (trial.method) std::ranges::move(trial.errors, std::back_inserter(errors[*trial.method]));
  }
  return results;
}

}  // namespace fathom
