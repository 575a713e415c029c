#include "engine/stages/retrieve/sketches.h"

#include <algorithm>

#include "engine/stages/describe/embedding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/retrieve/sketches.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

SketchScorer::Estimates LookUp(const SketchBlock& block, float least, const SketchBlock& prefetched,
                               const SketchScorer::Tables& tables, const DescriptorWeights& weights,
                               float step, float lowest) {
  constexpr hn::CappedTag<uint8_t, SketchBlock::kSize> kSlots;
  constexpr hn::Repartition<uint16_t, decltype(kSlots)> kPairs;
  std::array<uint16_t, SketchBlock::kSize> sums;
  for (int slot = 0; slot < SketchBlock::kSize; slot += hn::Lanes(kSlots)) {
    auto even = hn::Zero(kPairs);
    auto odd = even;
    for (int descriptor = 0; descriptor < kDescriptorCount; ++descriptor) {
      if (weights[descriptor] == 0) continue;
      for (int byte = 0; byte < SketchBlock::kBytes; ++byte) {
        __builtin_prefetch(&prefetched.signs[descriptor][byte]);
        const auto signs = hn::Load(kSlots, &block.signs[descriptor][byte][slot]);
        const auto low = hn::LoadDup128(kSlots, tables[descriptor][2 * byte].data());
        const auto high = hn::LoadDup128(kSlots, tables[descriptor][2 * byte + 1].data());
        const auto terms =
            hn::BitCast(kPairs, hn::TableLookupBytes(low, signs & hn::Set(kSlots, 15)) +
                                    hn::TableLookupBytes(high, hn::ShiftRight<4>(signs)));
        even += terms & hn::Set(kPairs, 255);
        odd += hn::ShiftRight<8>(terms);
      }
    }
    hn::StoreInterleaved2(even, odd, kPairs, &sums[slot]);
  }
  constexpr hn::Rebind<uint16_t, decltype(kF)> kSums;
  SketchScorer::Estimates estimates{};
  for (int slot = 0; slot < SketchBlock::kSize; slot += kLanes) {
    const Floats sum = hn::ConvertTo(kF, hn::PromoteTo(kI, hn::LoadU(kSums, &sums[slot])));
    const Floats similarity = hn::MulAdd(sum, All(step), All(lowest));
    Store(similarity, &estimates.similarities[slot]);
    estimates.above |= hn::BitsFromMask(kF, similarity > All(least)) << slot;
  }
  return estimates;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void SketchBlock::Set(int slot, const RowVector& components) {
  for (int byte = 0; byte < kDescriptorCount * kBytes; ++byte) {
    unsigned bits = 0;
    for (int bit = 0; bit < 8; ++bit)
      bits |= static_cast<unsigned>(components[8 * byte + bit] > 0) << bit;
    signs[byte / kBytes][byte % kBytes][slot] = bits;
  }
}

SketchScorer::SketchScorer(const Signature& query, const DescriptorWeights& weights,
                           const RowVector& sizes)
    : weights_(weights) {
  // Each component adds its term if the entry's sign is positive, and subtracts it otherwise.
  RowVector terms = Dequantise(query).cwiseProduct(sizes);
  for (int i = 0; i < kDescriptorCount; ++i)
    terms.segment<kComponents>(i * kComponents) *= weights[i];
  const auto fours = terms.reshaped(4, terms.size() / 4);
  // Table values stay below 128, because two look-ups are added in one byte.
  step_ = std::max(2 * fours.cwiseAbs().colwise().sum().maxCoeff() / 127, 1e-20f);
  lowest_ = -terms.cwiseAbs().sum();
  for (int four = 0; four < fours.cols(); ++four) {
    std::array<float, 16> levels = {-2 / step_ * fours.col(four).cwiseMin(0).sum()};
    for (int bit = 0; bit < 4; ++bit) {
      const float rise = 2 / step_ * fours(bit, four);
      for (int pattern = 0; pattern < 1 << bit; ++pattern)
        levels[pattern | 1 << bit] = levels[pattern] + rise;
    }
    std::ranges::transform(levels,
                           tables_[four / tables_[0].size()][four % tables_[0].size()].begin(),
                           [](float level) { return cv::saturate_cast<uint8_t>(level); });
  }
}

SketchScorer::Estimates SketchScorer::Read(const SketchBlock& block, float least,
                                           const SketchBlock& prefetched) const {
  FATHOM_DISPATCH(LookUp, block, least, prefetched, tables_, weights_, step_, lowest_);
}

}  // namespace fathom
#endif
