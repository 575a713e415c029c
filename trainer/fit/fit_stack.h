// Training both levels of the stack.
#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/cache/warm_start.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {

// But for `start`, other values are for measuring what each part adds.
struct StackOptions {
  int variants = 24;  // Shots of each pair.
  Optimiser optimiser = Optimiser::kAdam;
  std::optional<int> without_cue;  // `stack` loses this cue's network and inputs.
  bool without_level_0 = false;    // `stack` is one network over the inputs.
  const WarmStart* start = nullptr;
};

// One stack for each of the parts, fitted without it, and last the one fitted to everything.
// Level 1 learns from level-0 guesses about parts that level 0 never saw.
absl::StatusOr<std::vector<Stack>> FitStacks(const TrainingSet& set, const ModelParameters& model,
                                             const Folds& folds, const StackOptions& options,
                                             const Workers& workers);

}  // namespace fathom
