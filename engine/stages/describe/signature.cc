#include "engine/stages/describe/signature.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/describe/signature.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

Correlations DotProducts(const Signature& a, const Signature& b, int descriptors) {
  constexpr hn::Repartition<int8_t, decltype(kI)> kSigned;
  Correlations correlations{};
  for (int i = 0; i < descriptors; ++i) {
    Ints sum = hn::Zero(kI);
    for (int c = 0; c < kComponents; c += 4 * kLanes) {
      sum = hn::SumOfMulQuadAccumulate(kI, hn::LoadU(kSigned, &a.components[i][c]),
                                       hn::LoadU(kSigned, &b.components[i][c]), sum);
    }
    correlations[i] = hn::ReduceSum(kI, sum) * a.unit[i] * b.unit[i];
  }
  return correlations;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

Correlations Correlate(const Signature& a, const Signature& b, int descriptors) {
  FATHOM_DISPATCH(DotProducts, a, b, descriptors);
}

}  // namespace fathom
#endif
