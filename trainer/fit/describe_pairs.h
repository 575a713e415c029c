#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Adds two entries for each pair to the model's index: the image and its mirror image. The model
// uses `embedding`, or, if that is null, an embedding fitted to a sample of the pairs.
absl::Status IndexPairs(const TrainingSet& set, const Embedding* embedding, const Workers& workers,
                        ModelParameters& model);

}  // namespace fathom
