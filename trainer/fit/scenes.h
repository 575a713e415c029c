// Groups pairs into scenes, and calibrates the test of whether a query revisits a known scene.
#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Returns each pair's scene from its data set's labels. An unlabelled pair is a scene by itself.
std::vector<int> LabelledScenes(const TrainingSet& set);

// Returns each pair's scene, after merging the index's scenes that share near-duplicates or pairs
// that register to each other. Runs of similar, consecutive, unlabelled frames are merged too.
std::vector<int> FindScenes(const TrainingSet& set, const ModelParameters& model,
                            const Workers& workers);

// Sets the index's revisit_margin, so that few new places pay for an attempt at registration.
void FitRevisitGate(Index& index, const Workers& workers);

}  // namespace fathom
