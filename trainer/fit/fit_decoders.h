#pragma once

#include <functional>
#include <vector>

#include "common/progress.h"
#include "engine/dataset/pair.h"
#include "engine/model/parameters.h"
#include "trainer/cache/token_cache.h"
#include "trainer/cache/warm_start.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Supplies extra pairs that only the decoders train on. These pairs stay out of the database, and
// do not count towards familiarity.
struct AuxiliaryData {
  int count = 0;
  std::function<Pair(int index)> make;
};

// Holds what the decoders are trained from, besides the training set.
struct DecoderSources {
  TokenCache& tokens;
  const AuxiliaryData& auxiliary;
  const WarmStart* start;  // This is null without a warm start.
};

// Returns one decoder for each fold, trained on the other folds. If a data set has so few scenes
// that each matters, a last decoder is trained on all folds.
absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set,
                                                 const ModelParameters& model, const Folds& folds,
                                                 const DecoderSources& sources,
                                                 const Workers& workers);

}  // namespace fathom
