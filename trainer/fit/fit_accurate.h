// Adds `accurate`, which uses the backbone, to a model that already has `fast`.
#pragma once

#include <array>
#include <vector>

#include "trainer/fit/decodings.h"
#include "trainer/fit/fit_decoders.h"

namespace fathom {

// These are the most tokens of each Quality. With the class token, each fills whole chunks of the
// backbone's kernels.
inline constexpr std::array kQualityTokens = {111, 223, 783};

// Puts the foundation into `model`, which must have its cameras.
void LayFoundation(const Foundation& foundation, ModelParameters& model);

// Fits the decoder, and the weight of the backbone's descriptor in retrieval. `tuned` has the
// results of FitDecoders().
absl::StatusOr<Decodings> FitPretrained(const TrainingSet& set, const Folds& folds,
                                        const DecoderSources& sources,
                                        const std::vector<Decoder>& tuned, const Workers& workers,
                                        ModelParameters& model);

// Fits the level-1 combiner of `accurate` in each stack from FitStacks(). The combiners stay
// empty unless they clearly lower the error.
absl::Status FitAccurateCombiners(const TrainingSet& set, const ModelParameters& model,
                                  const Folds& folds, const DecoderSources& sources,
                                  const Decodings& decodings, const Workers& workers,
                                  std::vector<Stack>& stacks);

}  // namespace fathom
