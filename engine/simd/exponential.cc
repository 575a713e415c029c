#include "engine/simd/exponential.h"

#include "engine/base/team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/exponential.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

void ExponentialOfRows(const cv::Mat1f& plane, cv::Range rows, cv::Mat1f& out) {
  const int width = plane.cols;
  for (int y = rows.start; y < rows.end; ++y) {
    const float* from = plane[y];
    float* to = out[y];
    int x = 0;
    for (; x + kLanes <= width; x += kLanes) Store(hn::Exp(kF, Load(from + x)), to + x);
    hn::StoreN(hn::Exp(kF, hn::LoadN(kF, from + x, width - x)), kF, to + x, width - x);
  }
}

void LogLevelsOfRows(const cv::Mat1f& plane, cv::Range rows, cv::Vec3f scale, cv::Mat1b& out) {
  const auto levels = [low = All(scale[0]), high = All(scale[1]), inverse = All(1 / scale[1]),
                       steps = All(scale[2])](Floats value) HWY_ATTR {
    const Floats level =
        hn::NegMulAdd(hn::Log(kF, hn::Clamp(value, low, high) * inverse), steps, All(1));
    return hn::DemoteTo(kBytes, hn::NearestInt(hn::IfThenElseZero(value > All(0), level)));
  };
  const int width = plane.cols;
  for (int y = rows.start; y < rows.end; ++y) {
    const float* from = plane[y];
    uint8_t* to = out[y];
    int x = 0;
    for (; x + kLanes <= width; x += kLanes) hn::StoreU(levels(Load(from + x)), kBytes, to + x);
    hn::StoreN(levels(hn::LoadN(kF, from + x, width - x)), kBytes, to + x, width - x);
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

cv::Mat1f Exponential(const cv::Mat1f& plane) {
  cv::Mat1f out(plane.size());
  SpreadRows(plane.size(),
             [&](cv::Range rows) { FATHOM_DISPATCH(ExponentialOfRows, plane, rows, out); });
  return out;
}

cv::Mat1b LogLevels(const cv::Mat1f& plane, float low, float high, float steps) {
  cv::Mat1b out(plane.size());
  const cv::Vec3f scale(low, high, steps);
  SpreadRows(plane.size(),
             [&](cv::Range rows) { FATHOM_DISPATCH(LogLevelsOfRows, plane, rows, scale, out); });
  return out;
}

}  // namespace fathom
#endif
