#pragma once

#include <vector>

#include "engine/estimator.h"
#include "trainer/folds.h"
#include "trainer/parts.h"
#include "trainer/token_cache.h"
#include "trainer/training_set.h"

namespace fathom {

// Through the one decoder that did not learn from `pair`.
inline Sight SeeAsNew(const Model& model, const Parts& parts, TokenCache& tokens, int pair,
                      const Image& image) {
  return See(tokens.Run(image.pixels, TokenGrid(image.size)).Unpack(),
             {&model.pretrained.decoders[parts.of_pair[pair]], 1});
}

// Estimates training pairs as the server would, had the model never seen them.
struct Rehearsal {
  const TrainingSet& set;
  const Model& model;
  const Parts& parts;
  const std::vector<Stack>& stack_without_part;  // Empty if the model has no stack.
  const std::vector<Sight>& sights;  // Each pair's SeeAsNew(); empty without a backbone.
  TokenCache* tokens;                // Null without one.

  EstimateOptions OptionsFor(int pair, Fold fold, Method method) const {
    return {
        .method = method,
        .fov_degrees = set.fov_degrees,
        .outline_pixels = 0,
        .search = {HoldoutOf(model.index, pair, fold)},
        .stack = stack_without_part.empty() ? nullptr : &stack_without_part[parts.of_pair[pair]],
        .sight = sights.empty() ? nullptr : &sights[pair]};
  }
};

}  // namespace fathom
