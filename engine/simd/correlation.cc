#include "engine/simd/correlation.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/correlation.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

void Correlate(const MatrixRef& sites, const MatrixRef& targets, Matrix& out) {
  const float* first = sites.data();
  const int64_t step = sites.outerStride();
  const int64_t count = targets.cols();
  for (int64_t x = 0; x < count; x += kLanes) {
    const size_t left = count - x;
    std::array<Floats, kCorrelationAxes> target;
    for (int axis = 0; axis < kCorrelationAxes; ++axis)
      target[axis] = hn::LoadN(kF, targets.data() + axis * targets.outerStride() + x, left);
    float* to = out.data() + x;
    for (int64_t site = 0; site < sites.cols(); ++site, to += count) {
      Floats square = All(0);
      HWY_UNROLL(6)
      for (int axis = 0; axis < kCorrelationAxes; ++axis) {
        const Floats gap = target[axis] - All(first[axis * step + site]);
        square = hn::MulAdd(gap, gap, square);
      }
      // The limit keeps the result from becoming subnormal, which is slow.
      const Floats value = hn::Exp(kF, hn::Neg(hn::Min(hn::Sqrt(square), All(30))));
      left >= kLanes ? Store(value, to) : hn::StoreN(value, kF, to, left);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

Matrix ExponentialCorrelation(const MatrixRef& sites, const MatrixRef& targets) {
  Matrix out(sites.cols(), targets.cols());
  HWY_EXPORT_T(Versions, Correlate);
  HWY_DYNAMIC_DISPATCH_T(Versions)(sites, targets, out);
  return out;
}

}  // namespace fathom
#endif
