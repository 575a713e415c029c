#include "trainer/validate/cross_validate.h"

#include "engine/dataset/scores.h"
#include "trainer/validate/mean_depth.h"

namespace fathom {
namespace {

struct Trial {
  HoldoutKind kind;
  std::string_view name;
  std::optional<Method> method;  // The baselines have no method.
  Quality quality = Quality::kMedium;
  // Each sampled pair has one element, which is empty if the pair could not be judged.
  std::vector<std::optional<Scores>> scores;
  std::vector<std::optional<ErrorSample>> errors;
};

constexpr std::string_view kMeanDepth = "mean_depth";
constexpr std::string_view kStarter = "starter";

bool HasStarter(const HeldOutEstimator& held_out) {
  return held_out.starter != nullptr && held_out.tokens != nullptr;
}

std::vector<Trial> PlanTrials(const HeldOutEstimator& held_out, const std::vector<int>& pairs) {
  const ModelParameters& model = held_out.model;
  std::vector<Trial> trials;
  for (const HoldoutKind kind : kHoldoutKinds) {
    const Holdout first = HoldoutOf(model.index, pairs.front(), kind);
    const auto hidden = [&](int pair) { return first.Hides(model.index, EntryOf(pair)); };
    if (std::ranges::all_of(pairs, hidden)) continue;
    trials.push_back({kind, kMeanDepth});
    for (const Method method : MethodsOf(model)) {
      for (const Quality quality : QualitiesOf(method)) {
        trials.push_back(
            {kind, kCalibrationNames[CalibrationIndex(method, quality)], method, quality});
      }
    }
    if (HasStarter(held_out)) trials.push_back({kind, kStarter});
  }
  for (Trial& trial : trials) {
    trial.scores.resize(pairs.size());
    trial.errors.resize(pairs.size());
  }
  return trials;
}

// Runs the starter as a user would. The result is empty if there is no starter, or if it has
// learned from the pair.
cv::Mat1f StarterDepth(const HeldOutEstimator& held_out, int pair, const Frame& frame) {
  if (!HasStarter(held_out) || !held_out.CanJudge(pair, Method::kAccurate)) return {};
  return EstimateFrame(*held_out.starter, frame, {.method = Method::kAccurate, .outline_pixels = 0},
                       {.backbone_output = &held_out.decodings.of_starter[pair]})
      .depth_m;
}

template <class T>
std::vector<T> Present(std::vector<std::optional<T>> items) {
  std::vector<T> present;
  for (std::optional<T>& item : items) {
    if (item) present.push_back(*std::move(item));
  }
  return present;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> CrossValidate(const HeldOutEstimator& held_out, int dataset,
                                                     const Workers& workers,
                                                     ErrorsByMethod& errors) {
  const ModelParameters& model = held_out.model;
  const std::vector<int> pairs = held_out.set.SampleOf(dataset, kMaxScoredPairs);
  std::vector<Trial> trials = PlanTrials(held_out, pairs);
  const MeanDepth mean_depth(model, held_out.set.PairsOf(dataset));
  RETURN_IF_ERROR(workers.Try("Cross-validating", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, held_out.set.Read(pairs[i]));
    // The starter holds none of these pairs, so every kind of holdout shares its estimate.
    const cv::Mat1f starter_m = StarterDepth(held_out, pairs[i], pair.frame);
    for (Trial& trial : trials) {
      cv::Mat1f depth_m;
      if (trial.name == kMeanDepth) {
        depth_m = mean_depth.Without(HoldoutOf(model.index, pairs[i], trial.kind));
      } else if (!trial.method) {
        depth_m = starter_m;
      } else if (held_out.CanJudge(pairs[i], *trial.method, trial.quality)) {
        const TracedEstimate estimate = held_out.Estimate(
            pair.frame, *trial.method,
            held_out.OverridesWithout(pairs[i], trial.kind, trial.quality), trial.quality);
        trial.errors[i] = SampleErrors(estimate.trace, pair.depth_m, pairs[i],
                                       held_out.folds.of_pair[pairs[i]], trial.kind);
        depth_m = estimate.depth_m;
      }
      if (depth_m.empty()) continue;
      ASSIGN_OR_RETURN(trial.scores[i], Score(depth_m, pair.depth_m));
    }
    return absl::OkStatus();
  }));

  auto results = nlohmann::ordered_json::object();
  for (Trial& trial : trials) {
    const std::vector<Scores> scores = Present(std::move(trial.scores));
    if (scores.empty()) continue;
    results[Name(trial.kind)][trial.name] = ToJson(Average(scores));
    if (!trial.method) continue;
    std::ranges::move(Present(std::move(trial.errors)),
                      std::back_inserter(errors[{*trial.method, trial.quality}]));
  }
  return results;
}

}  // namespace fathom
