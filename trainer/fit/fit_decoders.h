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

// Scenes that only the decoders see. They stay out of the database, and do not become familiar.
struct AuxiliaryData {
  int count = 0;
  std::function<Pair(int index)> make;
};

// What the decoders learn from, besides the training set.
struct DecoderSources {
  TokenCache& tokens;
  const AuxiliaryData& auxiliary;
  const WarmStart* start;  // May be null.
};

// For each of the parts, a decoder of the model's backbone that learned from the others.
// Where a data set has so few scenes that each matters, one more follows, which learned from all.
absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set,
                                                 const ModelParameters& model, const Folds& folds,
                                                 const DecoderSources& sources,
                                                 const Workers& workers);

}  // namespace fathom
