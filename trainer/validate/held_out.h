#pragma once

#include <vector>

#include "engine/pipeline.h"
#include "trainer/cache/token_cache.h"
#include "trainer/fit/decodings.h"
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
  const Decodings& decodings;                    // These are empty without a backbone.
  TokenCache* tokens;                            // This is null without a backbone.
  const ModelParameters* starter;                // See Foundation.

  // Returns whether `pair` can give a fair estimate by this method and quality.
  bool CanJudge(int pair, Method method, Quality quality = Quality::kMedium) const {
    return !PlanOf(method).backbone || (decodings.unseen[pair] && decodings.Has(quality, pair));
  }

  // Returns the overrides that hide `pair` from every stage.
  Overrides OverridesWithout(int pair, HoldoutKind kind, Quality quality = Quality::kMedium) const {
    return {
        .search = {HoldoutOf(model.index, pair, kind)},
        .stack = stack_without_fold.empty() ? nullptr : &stack_without_fold[folds.of_pair[pair]],
        .backbone_output = tokens == nullptr ? nullptr : &decodings.At(quality)[pair]};
  }

  TracedEstimate Estimate(const Frame& frame, Method method, Overrides overrides,
                          Quality quality = Quality::kMedium) const {
    overrides.error_cues = true;
    return EstimateFrame(model, frame, {.method = method, .quality = quality, .outline_pixels = 0},
                         overrides);
  }
};

}  // namespace fathom
