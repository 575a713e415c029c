#include "engine/simd/gradient.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/gradient.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Approximates atan2 in turns, to within 0.1 degrees, by an odd polynomial on the first octant and
// reflections for the others.
HWY_INLINE Floats Turns(Floats dy, Floats dx) {
  const Floats run = hn::Abs(dx);
  const Floats rise = hn::Abs(dy);
  const Floats slope = hn::Min(run, rise) / (hn::Max(run, rise) + All(1e-20f));
  const Floats square = slope * slope;
  Floats turns = slope * hn::MulAdd(square, hn::MulAdd(square, All(0.012627f), All(-0.045946f)),
                                    All(0.158416f));
  turns = hn::IfThenElse(rise > run, All(0.25f) - turns, turns);
  turns = hn::IfThenElse(dx < All(0), All(0.5f) - turns, turns);
  return hn::IfThenElse(dy < All(0), All(1) - turns, turns);
}

void Polar(const cv::Mat1f& padded, Gradient& gradient) {
  const int width = padded.cols - 2;
  for (int y = 0; y < padded.rows - 2; ++y) {
    for (int step = 0; step < width; step += kLanes) {
      const int x = ClampVectorStart(step, width);
      const Floats dx = Load(padded[y + 1] + x + 2) - Load(padded[y + 1] + x);
      const Floats dy = Load(padded[y + 2] + x + 1) - Load(padded[y] + x + 1);
      Store(hn::Sqrt(hn::MulAdd(dx, dx, dy * dy)), gradient.magnitude[y] + x);
      Store(Turns(dy, dx), gradient.turns[y] + x);
    }
  }
}

void Share(const Gradient& gradient, int bin, int bins, float period, float* out) {
  const int count = gradient.turns.total();
  const float* turns = gradient.turns[0];
  const float* magnitude = gradient.magnitude[0];
  const Floats centre = All(static_cast<float>(bin) / bins);
  for (int step = 0; step < count; step += kLanes) {
    const int i = ClampVectorStart(step, count);
    const Floats away = hn::MulSub(Load(turns + i), All(1 / period), centre);
    const Floats share = hn::NegMulAdd(hn::Abs(away - hn::Round(away)), All(bins), All(1));
    Store(hn::ZeroIfNegative(share) * Load(magnitude + i), out + i);
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void ComputeGradient(const cv::Mat1f& padded, Gradient& gradient) {
  gradient.magnitude.create(padded.rows - 2, padded.cols - 2);
  gradient.turns.create(gradient.magnitude.size());
  FATHOM_DISPATCH(Polar, padded, gradient);
}

Gradient GradientOf(const cv::Mat1f& plane) {
  cv::Mat1f padded;
  cv::copyMakeBorder(plane, padded, 1, 1, 1, 1, cv::BORDER_REFLECT_101);
  Gradient gradient;
  ComputeGradient(padded, gradient);
  return gradient;
}

void OrientationBinWeights(const Gradient& gradient, int bin, int bins, float period, float* out) {
  FATHOM_DISPATCH(Share, gradient, bin, bins, period, out);
}

}  // namespace fathom
#endif
