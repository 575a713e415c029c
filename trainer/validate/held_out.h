#pragma once

#include <vector>

#include "engine/pipeline.h"
#include "trainer/cache/token_cache.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/holdout.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Estimates training pairs as the server would, had the model never seen them.
struct HeldOutEstimator {
  const TrainingSet& set;
  const ModelParameters& model;
  const Folds& folds;
  const std::vector<Stack>& stack_without_fold;  // This is empty if the model has no stack.
  // This has each pair's result of DecodeHeldOut(), and is empty without a backbone.
  const std::vector<BackboneOutput>& backbone_outputs;
  TokenCache* tokens;  // This is null without a backbone.

  // Returns the overrides that hide `pair` from every stage.
  Overrides OverridesWithout(int pair, HoldoutKind kind) const {
    return {
        .search = {HoldoutOf(model.index, pair, kind)},
        .stack = stack_without_fold.empty() ? nullptr : &stack_without_fold[folds.of_pair[pair]],
        .backbone_output = backbone_outputs.empty() ? nullptr : &backbone_outputs[pair]};
  }

  TracedEstimate Estimate(const Frame& frame, Method method, const Overrides& overrides) const {
    return EstimateFrame(model, frame, {.method = method, .outline_pixels = 0}, overrides);
  }
};

}  // namespace fathom
