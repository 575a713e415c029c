// Going on from the networks of the last full training, when a few pairs have been added since.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/model.h"
#include "trainer/parts.h"
#include "trainer/training_set.h"

namespace fathom {

// What takes minutes to learn.
struct Learned {
  Embedding embedding;
  std::vector<Stack> stacks;  // As from FitStacks(), without adaptations.
  std::vector<Decoder> decoders;
  std::vector<Population> populations;
};

struct HeadStart {
  static constexpr int kAdded = -1;

  bool IsAdded(int pair) const { return parts.of_pair[pair] == kAdded; }

  Learned learned;
  Parts parts;  // Those that the networks left out, for today's pairs; kAdded for the others.
  int added = 0;
};

// Best effort. `model` has its views, its lenses and any backbone.
void KeepHeadStart(const fs::path& file, const TrainingSet& set, const Model& model,
                   const Parts& parts, const Learned& learned);

// Only if the settings and all of that training's pairs are still the same, so that nothing learned
// from a pair outlasts it, and if the added pairs are few and like the rest.
std::optional<HeadStart> FindHeadStart(const fs::path& file, const TrainingSet& set,
                                       const Model& model);

// The earlier pairs stay in their parts, so each is still new to the networks that score it. An
// added one joins its scene's, or else the smallest. Empty if scenes have since merged across the
// parts, which would flatter the scores.
std::optional<Parts> ExtendParts(const HeadStart& start, std::span<const int32_t> scene_of_pair);

}  // namespace fathom
