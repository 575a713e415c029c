#pragma once

#include <vector>

#include "common/progress.h"
#include "trainer/cache/token_cache.h"
#include "trainer/cache/warm_start.h"
#include "trainer/fit/foundation.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Holds what the decoders are trained from, besides the training set.
struct DecoderSources {
  TokenCache& tokens;
  const Foundation& foundation;
  std::vector<bool> unseen;  // See FindUnseen().
  // These pairs may change the foundation's depth. They are the unseen ones, unless it is frozen.
  std::vector<bool> tunable;
  const WarmStart* start;  // This is null without a warm start.
};

// Returns one decoder for each fold, trained on the other folds, and then one that serves: their
// mean if they were fine-tuned, and otherwise one trained on every fold.
// Each goes on from the foundation's decoder, if there is one.
absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set,
                                                 const ModelParameters& model, const Folds& folds,
                                                 const DecoderSources& sources,
                                                 const Workers& workers);

}  // namespace fathom
