#pragma once

#include "trainer/train.h"
#include "trainer/training_set.h"

namespace fathom {

// Lists the data sets' pairs, and reads each into the model's views, lenses and coarse depths.
absl::StatusOr<TrainingSet> ReadDatasets(const TrainOptions& options, Model& model);

}  // namespace fathom
