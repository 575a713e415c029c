#include "engine/base/team.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/backbone/matte.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/backbone/draw_matte.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Fills `out` from the first rows of `strip`, a matte that has been enlarged to match `image`.
void DrawRows(const Matte& strip, const cv::Mat3b& image, cv::Vec2f range, cv::Mat1f& out) {
  for (int y = 0; y < out.rows; ++y) {
    for (int start = 0; start < out.cols; start += kLanes) {
      const int x = ClampVectorStart(start, out.cols);
      const std::array<Floats, 3> colour = LoadBgr(image.ptr(y, x));
      Floats side = Load(&strip.side(y, x));
      for (int channel = 0; channel < 3; ++channel)
        side = hn::MulAdd(Load(&strip.gains[channel](y, x)), colour[channel], side);
      side = hn::Clamp(side, All(-kSaturated), All(kSaturated));
      const Floats square = side * side;
      side = side * (All(27) + square) / hn::MulAdd(All(9), square, All(27));
      const Floats depth = hn::MulAdd(Load(&strip.step(y, x)), side, Load(&strip.middle(y, x)));
      Store(hn::Clamp(depth, All(range[0]), All(range[1])), &out(y, x));
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {
namespace {

void DrawStrip(const Matte& strip, const cv::Mat3b& image, cv::Vec2f range, cv::Mat1f& out) {
  FATHOM_DISPATCH(DrawRows, strip, image, range, out);
}

}  // namespace

cv::Mat1f Draw(const Matte& matte, const cv::Mat3b& image, cv::Vec2f range) {
  cv::Mat1f log_depth(image.size());
  if (image.size() == matte.middle.size()) {
    DrawStrip(matte, image, range, log_depth);
    return log_depth;
  }
  // The planes are enlarged a strip at a time, so that they stay in the cache.
  constexpr int kStripRows = 32;
  SpreadRows(image.size(), [&](cv::Range run) {
    Matte strip;
    for (int top = run.start; top < run.end; top += kStripRows) {
      const cv::Range rows(top, std::min(top + kStripRows, run.end));
      const auto enlarge = [&](const cv::Mat1f& plane, cv::Mat1f& enlarged) {
        enlarged.create(rows.size(), image.cols);
        ResizeRowsInto(plane, image.size(), top, enlarged);
      };
      enlarge(matte.middle, strip.middle);
      enlarge(matte.step, strip.step);
      enlarge(matte.side, strip.side);
      for (int channel = 0; channel < 3; ++channel)
        enlarge(matte.gains[channel], strip.gains[channel]);
      cv::Mat1f out = log_depth.rowRange(rows);
      DrawStrip(strip, image.rowRange(rows), range, out);
    }
  });
  return log_depth;
}

}  // namespace fathom
#endif
