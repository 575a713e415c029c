// Adds `accurate`, which uses the backbone, to a model that already has `fast`.
#pragma once

#include <vector>

#include "engine/stages/backbone/output.h"
#include "trainer/fit/fit_decoders.h"

namespace fathom {

// Decodes an image of `pair` with the one decoder that did not learn from that pair.
BackboneOutput DecodeHeldOut(const Pretrained& pretrained, const Folds& folds, TokenCache& tokens,
                             int pair, const Image& image);

// Fits the decoders, the edge strength and the weight of the backbone's descriptor in retrieval.
// Returns each pair's backbone output from the decoder that was not trained on that pair.
absl::StatusOr<std::vector<BackboneOutput>> FitPretrained(const TrainingSet& set,
                                                          const Folds& folds,
                                                          const DecoderSources& sources,
                                                          const Workers& workers,
                                                          ModelParameters& model);

// Fits the level-1 combiner of `accurate` in each stack from FitStacks().
absl::Status FitAccurateCombiners(const TrainingSet& set, const ModelParameters& model,
                                  const Folds& folds,
                                  const std::vector<BackboneOutput>& backbone_outputs,
                                  const Workers& workers, std::vector<Stack>& stacks);

}  // namespace fathom
