// Which pairs show one place, and when a query is likely to show a known one.
#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// From each data set's own labels: a pair without one is a scene by itself.
std::vector<int> LabelledScenes(const TrainingSet& set);

// Joins scenes of the model's index that hold near-duplicates or pairs that register to each
// other, and runs of similar consecutive frames that have no label.
std::vector<int> FindScenes(const TrainingSet& set, const ModelParameters& model,
                            const Workers& workers);

// Sets the index's revisit_margin, so that few new places pay for an attempt at registration.
void FitRevisitGate(Index& index, const Workers& workers);

}  // namespace fathom
