#pragma once

#include <vector>

#include "engine/estimator.h"
#include "trainer/folds.h"
#include "trainer/parts.h"
#include "trainer/training_set.h"

namespace fathom {

// Estimates training pairs as the server would, had the model never seen them.
struct Rehearsal {
  const TrainingSet& set;
  const Model& model;
  const Parts& parts;
  const std::vector<Stack>& stack_without_part;  // Empty if the model has no stack.

  EstimateOptions OptionsFor(int pair, Fold fold, Method method) const {
    return {
        .method = method,
        .fov_degrees = set.fov_degrees,
        .search = {HoldoutOf(model.index, pair, fold)},
        .stack = stack_without_part.empty() ? nullptr : &stack_without_part[parts.of_pair[pair]]};
  }
};

}  // namespace fathom
