#include "engine/simd/limit.h"

#include <hwy/targets.h>

namespace fathom {

void LimitToAvx2() {
  hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
}

}  // namespace fathom
