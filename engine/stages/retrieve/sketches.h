// Binary sketches: the sign bits of a signature's components. They estimate a similarity from an
// eighth of the bytes and in a fiftieth of the time, so a search can choose a few entries to
// compare exactly.
#pragma once

#include <array>
#include <cstdint>

#include "engine/simd/matrix.h"
#include "engine/stages/describe/signature.h"

namespace fathom {

// Holds the sketches of up to kSize entries, interleaved so that one SIMD table look-up serves all.
struct alignas(64) SketchBlock {
  static constexpr int kSize = 64;
  static constexpr int kBytes = kComponents / 8;

  // Stores the sign of each of `components`, which come from Dequantise(). Set each slot only once.
  void Set(int slot, const RowVector& components);

  PerDescriptor<std::array<std::array<uint8_t, kSize>, kBytes>> signs{};
};

// Estimates one query's similarity to sketched entries, by table look-up.
class SketchScorer {
 public:
  // For each group of four signs, a table gives the contribution of each of the 16 patterns.
  using Tables = PerDescriptor<std::array<std::array<uint8_t, 16>, 2 * SketchBlock::kBytes>>;
  struct Estimates {
    std::array<float, SketchBlock::kSize> similarities;  // Weighted correlations with the query.
    uint64_t above;  // One bit per entry whose estimate exceeds `least`.
  };

  // `sizes` holds each component's mean magnitude over the sketched signatures.
  SketchScorer(const Signature& query, const DescriptorWeights& weights, const RowVector& sizes);

  // Estimates the similarities in `block`, and prefetches `prefetched`, since loading a block from
  // memory takes longer than scoring it.
  Estimates Read(const SketchBlock& block, float least, const SketchBlock& prefetched) const;

 private:
  DescriptorWeights weights_;
  alignas(16) Tables tables_{};
  float step_;
  float lowest_;
};

}  // namespace fathom
