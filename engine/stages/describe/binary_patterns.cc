#include "engine/stages/describe/binary_patterns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/describe/binary_patterns.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

cv::Mat1b Patterns(const cv::Mat1b& padded) {
  cv::Mat1b codes(padded.rows - 2, padded.cols - 2);
  constexpr hn::CappedTag<uint8_t, 64> kPixels;
  const int step = padded.step;
  const std::array ring = {-step - 1, -step, -step + 1, 1, step + 1, step, step - 1, -1};
  for (int y = 0; y < codes.rows; ++y) {
    for (int x = 0; x < codes.cols; x += hn::Lanes(kPixels)) {
      const uint8_t* at = padded[y + 1] + x + 1;
      const auto centre = hn::LoadU(kPixels, at);
      auto code = hn::Zero(kPixels);
      for (int bit = 0; bit < 8; ++bit) {
        code |= hn::IfThenElseZero(hn::LoadU(kPixels, at + ring[bit]) > centre,
                                   hn::Set(kPixels, 1 << bit));
      }
      hn::StoreU(code, kPixels, codes[y] + x);
    }
  }
  return codes;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

cv::Mat1b BinaryPatterns(const cv::Mat1b& grey) {
  cv::Mat1b padded;
  cv::copyMakeBorder(grey, padded, 1, 1, 1, 1, cv::BORDER_REPLICATE);
  FATHOM_DISPATCH(Patterns, padded);
}

}  // namespace fathom
#endif
