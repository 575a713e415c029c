// From the files of a training set to the model's records of each pair.
#pragma once

#include <string>
#include <vector>

#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/training_set.h"

namespace fathom {

// Reads every pair into the model's views and coarse depths. A pair that can't be read leaves
// `set`, and is named in the result.
// Depth of the wrong kind or unit is a failure instead.
absl::StatusOr<std::vector<std::string>> ReadPairs(TrainingSet& set, const Workers& workers,
                                                   Model& model);

// Fits the model's embedding, and gives each pair its two entries in the index.
absl::Status DescribePairs(const TrainingSet& set, const Workers& workers, Model& model);

}  // namespace fathom
