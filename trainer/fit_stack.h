// Training both levels of the stack.
#pragma once

#include <vector>

#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/fit_network.h"
#include "trainer/head_start.h"
#include "trainer/parts.h"
#include "trainer/training_set.h"

namespace fathom {

// But for `start`, other values are for measuring what each part adds.
struct StackOptions {
  int variants = 24;  // Shots of each pair.
  Optimiser optimiser = Optimiser::kAdam;
  std::optional<int> without_cue;  // `stack` loses this cue's network and inputs.
  bool without_level_0 = false;    // `stack` is one network over the inputs.
  const HeadStart* start = nullptr;
};

// One stack for each of the parts, fitted without it, and last the one fitted to everything.
// Level 1 learns from level-0 guesses about parts that level 0 never saw.
absl::StatusOr<std::vector<Stack>> FitStacks(const TrainingSet& set, const Model& model,
                                             const Parts& parts, const StackOptions& options,
                                             const Workers& workers);

}  // namespace fathom
