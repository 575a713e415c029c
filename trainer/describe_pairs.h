#pragma once

#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/training_set.h"

namespace fathom {

absl::StatusOr<Embedding> FitEmbedding(const TrainingSet& set, const Workers& workers);

// Gives each pair its two entries in the index, under the model's embedding.
absl::Status IndexPairs(const TrainingSet& set, const Workers& workers, Model& model);

}  // namespace fathom
