#pragma once

#include <nlohmann/json.hpp>

#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/training_set.h"

namespace fathom {

// Estimates pairs of one data set as the server would, with each fold hidden from the search.
// Returns scores by fold, then by method, the mean-depth baseline first.
absl::StatusOr<nlohmann::ordered_json> CrossValidate(const TrainingSet& set, int dataset,
                                                     const Model& model, const Workers& workers);

}  // namespace fathom
