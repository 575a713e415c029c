#include "trainer/cross_validate.h"

#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "trainer/folds.h"
#include "trainer/mean_depth.h"

namespace fathom {
namespace {

constexpr int kMostPairs = 1000;

struct Trial {
  Fold fold;
  std::optional<Method> method;  // Empty for the baseline.
  std::vector<Scores> scores;    // For each sampled pair.
};

}  // namespace

absl::StatusOr<nlohmann::ordered_json> CrossValidate(const TrainingSet& set, int dataset,
                                                     const Model& model, const Workers& workers) {
  const std::vector<int> pairs = set.PairsOf(dataset);
  const std::vector<int> sample = EvenSample(pairs.size(), kMostPairs);
  const std::vector<Scores> blank(sample.size());
  std::vector<Trial> trials;
  for (const Fold fold : kFolds) {
    const Holdout first = HoldoutOf(model.index, pairs.front(), fold);
    const auto hidden = [&](int pair) { return first.Hides(model.index, EntryOf(pair)); };
    if (std::ranges::all_of(pairs, hidden)) continue;
    trials.push_back({fold, std::nullopt, blank});
    for (const Method method : MethodsOf(model)) trials.push_back({fold, method, blank});
  }

  const MeanDepth mean_depth(model, pairs);
  RETURN_IF_ERROR(workers.Try("Cross-validating", sample.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, set.Read(pairs[sample[i]]));
    for (Trial& trial : trials) {
      const Holdout holdout = HoldoutOf(model.index, pairs[sample[i]], trial.fold);
      Estimate estimate{};
      if (trial.method) {
        ASSIGN_OR_RETURN(estimate, EstimateDepth(model, pair.image_file,
                                                 {.method = trial.method, .search = {holdout}}));
      } else {
        estimate.depth_m = mean_depth.Without(holdout);
      }
      ASSIGN_OR_RETURN(trial.scores[i], Score(estimate.depth_m, pair.depth_m));
    }
    return absl::OkStatus();
  }));

  auto results = nlohmann::ordered_json::object();
  for (const Trial& trial : trials) {
    results[Name(trial.fold)][trial.method ? Name(*trial.method) : "mean_depth"] =
        ToJson(Average(trial.scores));
  }
  return results;
}

}  // namespace fathom
