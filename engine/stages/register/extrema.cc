#include "engine/stages/register/extrema.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/register/extrema.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

struct Bounds {
  Floats lowest;
  Floats highest;

  HWY_INLINE void Include(const float* values) {
    lowest = hn::Min(lowest, Load(values));
    highest = hn::Max(highest, Load(values));
  }

  HWY_INLINE void IncludeRing(const float* centre, int step) {
    for (const int offset : {-step - 1, -step, -step + 1, -1, 1, step - 1, step, step + 1}) {
      Include(centre + offset);
    }
  }

  HWY_INLINE auto Outside(Floats values) const { return hn::Or(values > highest, values < lowest); }
};

std::vector<cv::Point> Extrema(const cv::Mat1f& below, const cv::Mat1f& at, const cv::Mat1f& above,
                               float least) {
  std::vector<cv::Point> extrema;
  const int end = at.cols - kExtremumMargin;
  for (int y = kExtremumMargin; y < at.rows - kExtremumMargin; ++y) {
    for (int unseen = kExtremumMargin; unseen < end; unseen += kLanes) {
      const int x = ClampVectorStart(unseen, end);
      const Floats values = Load(at[y] + x);
      Bounds bounds{All(-least), All(least)};
      bounds.IncludeRing(at[y] + x, at.cols);
      bounds.Include(below[y] + x);
      bounds.Include(above[y] + x);
      if (hn::AllFalse(kF, bounds.Outside(values))) continue;
      bounds.IncludeRing(below[y] + x, at.cols);
      bounds.IncludeRing(above[y] + x, at.cols);
      std::array<int32_t, kLanes> columns;
      const int count = hn::CompressStore(
          hn::Iota(kI, x), hn::RebindMask(kI, bounds.Outside(values)), kI, columns.data());
      for (int i = 0; i < count; ++i) {
        if (columns[i] >= unseen) extrema.emplace_back(columns[i], y);
      }
    }
  }
  return extrema;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

std::vector<cv::Point> FindExtrema(const cv::Mat1f& below, const cv::Mat1f& at,
                                   const cv::Mat1f& above, float least) {
  FATHOM_DISPATCH(Extrema, below, at, above, least);
}

}  // namespace fathom
#endif
