// Runs the backbone and the decoders on the training pairs, as if each pair were new.
#pragma once

#include <array>
#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/cache/token_cache.h"
#include "trainer/ingest/folds.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

inline constexpr int kMaxScoredPairs = 1000;  // This applies to each data set.

struct Decodings {
  std::vector<bool> unseen;  // See FindUnseen().
  // There is one decoder without each fold, and then the one that serves.
  std::vector<Decoder> decoders;
  float share = 1;  // The decoders have moved this far from the general one to the fine-tuned ones.

  // Each quality has an output for each pair, from the decoder that did not learn from that pair.
  // Except at kMedium, only a sample of them is filled.
  std::array<std::vector<BackboneOutput>, kQualities.size()> outputs;
  std::vector<BackboneOutput> of_starter;  // These are at kMedium, for the pairs that are scored.

  const std::vector<BackboneOutput>& At(Quality quality) const {
    return outputs[static_cast<int>(quality)];
  }
  bool Has(Quality quality, int pair) const { return !At(quality)[pair].log_depth.empty(); }
};

// Decodes an image through the cache. The result has no matte, which only draws outlines and would
// take most of the memory.
BackboneOutput DecodeCached(const Pretrained& pretrained, TokenCache& tokens, const Image& image,
                            Quality quality, const Decoder& decoder);

// Fills the outputs of `decodings`, which must have the rest. `starter` may be null.
absl::Status DecodeOutOfFold(const TrainingSet& set, const Pretrained& pretrained,
                             const Folds& folds, const ModelParameters* starter, TokenCache& tokens,
                             const Workers& workers, Decodings& decodings);

}  // namespace fathom
