#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Gives each pair its two entries in the model's index. The model takes `embedding` if that is not
// null, and otherwise gets one that is fitted to a sample of the pairs.
absl::Status IndexPairs(const TrainingSet& set, const Embedding* embedding, const Workers& workers,
                        ModelParameters& model);

}  // namespace fathom
