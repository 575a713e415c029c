// Going on from the networks of the last full training, when a few pairs have been added since.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/parameters.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Holds the trained parameters that a warm start reuses.
struct TrainedParameters {
  Embedding embedding;
  std::vector<Stack> stacks;  // As from FitStacks(), without adaptations.
  std::vector<Decoder> decoders;
  std::vector<FeatureGaussian> gaussians;

  // The rest is reused only if no pair was added.
  std::vector<FeatureGaussian> backbone_gaussians;
  float edge_strength = 1;
  decltype(ModelParameters::calibrations) calibrations;
  std::vector<char> scores;  // This JSON has the cross-validated scores of each data set.
};

struct WarmStart {
  static constexpr int kAdded = -1;

  bool IsAdded(int pair) const { return folds.of_pair[pair] == kAdded; }
  int added() const { return std::ranges::count(folds.of_pair, kAdded); }

  TrainedParameters trained;
  Folds folds;  // Those that the networks left out, for today's pairs; kAdded for the others.
};

// Returns whether there is a warm start whose data is exactly today's.
inline bool IsUnchanged(const WarmStart* start) { return start != nullptr && start->added() == 0; }

// Best effort. `model` has its views, its lenses and any backbone.
void SaveWarmStart(const fs::path& file, const TrainingSet& set, const ModelParameters& model,
                   const Folds& folds, const TrainedParameters& trained);

// Only if the settings and all of that training's pairs are still the same, so that nothing learned
// from a pair outlasts it, and if the added pairs are few and like the rest.
std::optional<WarmStart> FindWarmStart(const fs::path& file, const TrainingSet& set,
                                       const ModelParameters& model);

// The earlier pairs stay in their parts, so each is still new to the networks that score it. An
// added one joins its scene's, or else the smallest. Empty if scenes have since merged across the
// parts, which would flatter the scores.
std::optional<Folds> ExtendFolds(const WarmStart& start, std::span<const int32_t> scene_of_pair);

}  // namespace fathom
