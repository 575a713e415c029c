#include "engine/simd/limit.h"

#include <dnnl.h>
#include <hwy/targets.h>

namespace fathom {

void LimitToAvx2() {
  hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
  dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2);
}

}  // namespace fathom
