// Joining the backbone to a model that already has `fast`.
#pragma once

#include <vector>

#include "engine/backbone/sight.h"
#include "trainer/fit_decoders.h"

namespace fathom {

// Fits the decoders, their outlines and the backbone's part in retrieval. Returns each pair's sight
// through the decoder that did not learn from it.
absl::StatusOr<std::vector<Sight>> FitPretrained(const TrainingSet& set, const Parts& parts,
                                                 const DecoderSources& sources,
                                                 const Workers& workers, Model& model);

// Gives each of FitStacks()'s stacks its level 1 for `accurate`.
absl::Status FitAccurateCombiners(const TrainingSet& set, const Model& model, const Parts& parts,
                                  const std::vector<Sight>& sights, const Workers& workers,
                                  std::vector<Stack>& stacks);

}  // namespace fathom
