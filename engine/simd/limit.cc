#include "engine/simd/limit.h"

#include <hwy/targets.h>

namespace fathom {
namespace {

bool limited_to_avx2 = false;

}  // namespace

void LimitToAvx2() {
  hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
  limited_to_avx2 = true;
}

bool IsLimitedToAvx2() { return limited_to_avx2; }

}  // namespace fathom
