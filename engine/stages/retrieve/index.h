// The searchable part of the database.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/stages/describe/signature.h"
#include "engine/stages/retrieve/sketches.h"

namespace fathom {

// Holds the parameters that leave-one-out search found best for one image.
struct TransferParameters {
  DescriptorWeights weights = kEqualWeights;
  float k = 0;  // How many neighbours to fuse.
};

struct Entry {
  Signature signature;
  TransferParameters parameters;
  // The hubness correction is subtracted from this entry's similarity when neighbours are chosen.
  // Without it, near-duplicates in a crowded part of the database would be close to every query.
  float hubness = 0;
};

// Every pair is entered twice: as it is, then mirrored.
constexpr int EntryOf(int pair) { return 2 * pair; }
constexpr int PairOf(int entry) { return entry / 2; }
constexpr bool IsMirrored(int entry) { return entry % 2 == 1; }

struct Index {
  std::vector<Entry> entries;
  std::vector<int32_t> scene_of_pair;

  DescriptorWeights weights = kEqualWeights;  // Used for clustering and searching.
  std::vector<Signature> centroids;
  // Cluster c holds members[cluster_starts[c]] up to members[cluster_starts[c + 1]].
  std::vector<int32_t> cluster_starts;
  std::vector<int32_t> members;

  // Registration is tried where RevisitEvidence() reaches this.
  float revisit_margin = 0;

  // These fields are not saved. Call Sketch() to rebuild them after the signatures or members
  // change.
  std::vector<SketchBlock> sketches;  // The members' sketches, in the order of `members`.
  RowVector component_sizes;

  void Sketch();

  int SceneCount() const { return std::ranges::max(scene_of_pair) + 1; }

  std::span<const int32_t> MembersOf(int cluster) const {
    return {members.data() + cluster_starts[cluster], members.data() + cluster_starts[cluster + 1]};
  }
};

// Names the part of the database that a search must not see, for cross-validation.
struct Holdout {
  int pair = -1;
  int scene = -1;

  bool Hides(const Index& index, int entry) const {
    return PairOf(entry) == pair || (scene >= 0 && index.scene_of_pair[PairOf(entry)] == scene);
  }
};

}  // namespace fathom
