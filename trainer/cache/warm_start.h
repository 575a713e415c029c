// A warm start fine-tunes the networks of the last full training, when only a few pairs have been
// added since.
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
  std::vector<Stack> stacks;      // These are FitStacks()'s results, without their adaptations.
  std::vector<Decoder> decoders;  // These are FitDecoders()'s results.
  std::vector<FeatureGaussian> gaussians;

  // The fields below are reused only if no pair was added.
  decltype(Pretrained::levels) levels;
  decltype(ModelParameters::calibrations) calibrations;
  std::vector<char> scores;  // This JSON has the cross-validated scores of each data set.
};

struct WarmStart {
  static constexpr int kAdded = -1;

  bool IsAdded(int pair) const { return folds.of_pair[pair] == kAdded; }
  int added() const { return std::ranges::count(folds.of_pair, kAdded); }

  TrainedParameters trained;
  Folds folds;  // Each current pair has its fold from the last full training, or kAdded.
};

// Returns whether there is a warm start and no pair has been added since it was saved.
inline bool IsUnchanged(const WarmStart* start) { return start != nullptr && start->added() == 0; }

// Saves a warm start, and ignores any failure. `model` must already have its views, its cameras,
// and any backbone and general decoder.
void SaveWarmStart(const fs::path& file, const TrainingSet& set, const ModelParameters& model,
                   const Folds& folds, const TrainedParameters& trained);

// Returns the saved warm start if its settings and all of its pairs are unchanged, so that nothing
// learned from a deleted pair survives. The added pairs must also be few and resemble the others.
std::optional<WarmStart> FindWarmStart(const fs::path& file, const TrainingSet& set,
                                       const ModelParameters& model);

// Assigns each added pair to its scene's fold, or else to the smallest fold. Earlier pairs keep
// their folds, so each stays unseen by the networks that score it. Returns nothing if scenes have
// since merged across folds, because that leak would inflate the scores.
std::optional<Folds> ExtendFolds(const WarmStart& start, std::span<const int32_t> scene_of_pair);

}  // namespace fathom
