// The signs of signatures' components. They estimate a similarity from an eighth of the bytes, and
// in a fiftieth of the time, so a search can choose which few entries to compare.
#pragma once

#include <array>
#include <cstdint>

#include "engine/simd/matrix.h"
#include "engine/stages/describe/signature.h"

namespace fathom {

// Of up to kSize entries, side by side, so that one table look-up in a vector serves them all.
struct alignas(64) SketchBlock {
  static constexpr int kSize = 64;
  static constexpr int kBytes = kComponents / 8;

  // Takes a bit from each of `components`, as from Dequantise(). A slot is set once.
  void Set(int slot, const RowVector& components);

  PerDescriptor<std::array<std::array<uint8_t, kSize>, kBytes>> signs{};
};

// One query's side of the estimates.
class SketchReader {
 public:
  // For each four signs, what their 16 patterns add.
  using Tables = PerDescriptor<std::array<std::array<uint8_t, 16>, 2 * SketchBlock::kBytes>>;
  struct Estimates {
    std::array<float, SketchBlock::kSize> similarities;  // Weighted correlations with the query.
    uint64_t above;                                      // A bit for each that is above `least`.
  };

  // `sizes` are the components' mean sizes in the sketched signatures.
  SketchReader(const Signature& query, const DescriptorWeights& weights, const RowVector& sizes);

  // Meanwhile `soon` is fetched from memory, which takes longer than reading it.
  Estimates Read(const SketchBlock& block, float least, const SketchBlock& soon) const;

 private:
  DescriptorWeights weights_;
  alignas(16) Tables tables_{};
  float step_;
  float lowest_;
};

}  // namespace fathom
