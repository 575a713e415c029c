#pragma once

#include <vector>

#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/training_set.h"

namespace fathom {

// One for each data set that is large enough. A limit admits nearly all images of left-out scenes.
absl::StatusOr<std::vector<Population>> FitPopulations(
    const TrainingSet& set, const Index& index,
    absl::FunctionRef<absl::StatusOr<RowVector>(int pair)> statistics_of, const Workers& workers);

}  // namespace fathom
