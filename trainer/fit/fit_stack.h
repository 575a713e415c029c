// Trains both levels of the stacked generalisation.
#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/cache/warm_start.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {

// Apart from `start`, these options differ from their defaults only in ablation studies.
struct StackOptions {
  int variants = 24;  // Each pair gives this many augmented samples.
  Optimiser optimiser = Optimiser::kAdam;
  std::optional<int> without_cue;  // `stack` loses this cue's network and inputs.
  bool without_level_0 = false;    // `stack` is one network over the inputs.
  const WarmStart* start = nullptr;
};

// Returns one stack for each fold, trained without that fold, and then a stack trained on all
// folds. Level 1 trains on the out-of-fold predictions of level 0.
absl::StatusOr<std::vector<Stack>> FitStacks(const TrainingSet& set, const ModelParameters& model,
                                             const Folds& folds, const StackOptions& options,
                                             const Workers& workers);

}  // namespace fathom
