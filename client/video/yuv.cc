#include "client/video/yuv.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "client/video/yuv.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

HWY_INLINE void StoreLevels(Floats levels, int x, int y, cv::Mat1b& plane) {
  const auto bytes = hn::DemoteTo(kBytes, hn::NearestInt(levels));
  if (HWY_LIKELY(x + kLanes <= plane.cols)) {
    hn::StoreU(bytes, kBytes, plane[y] + x);
  } else if (x < plane.cols) {
    hn::StoreN(bytes, kBytes, plane[y] + x, plane.cols - x);
  }
}

// Stores the luma of the vector at (x, y), and adds its blue and red differences to `chroma`.
HWY_INLINE void Separate(const cv::Mat3b& picture, int x, int y, cv::Vec3f weights,
                         cv::Mat1b& plane, std::array<Floats, 2>& chroma) {
  if (x >= picture.cols) return;
  std::array<uint8_t, 3 * kLanes> last;
  const uint8_t* from = picture[y][x].val;
  if (x + kLanes > picture.cols) {
    std::fill(std::copy_n(from, 3 * (picture.cols - x), last.begin()), last.end(), 0);
    from = last.data();
  }
  const auto [blue, green, red] = LoadBgr(from);
  const Floats luma =
      hn::MulAdd(blue, All(weights[0]), hn::MulAdd(green, All(weights[1]), red * All(weights[2])));
  StoreLevels(hn::MulAdd(luma, All(219 / 255.0f), All(16)), x, y, plane);
  chroma = {chroma[0] + blue - luma, chroma[1] + red - luma};
}

template <int kSide>
void ConvertBy(const cv::Mat3b& picture, cv::Vec3f weights, std::array<cv::Mat1b, 3>& planes) {
  const std::array gains = {112 / 255.0f / (1 - weights[0]), 112 / 255.0f / (1 - weights[2])};
  for (int y = 0; y < planes[1].rows; ++y) {
    for (int x = 0; x < planes[1].cols; x += kLanes) {
      std::array<Floats, 2> left = {All(0), All(0)};
      std::array<Floats, 2> right = left;
      for (int row = kSide * y; row < kSide * (y + 1); ++row) {
        Separate(picture, kSide * x, row, weights, planes[0], left);
        if (kSide == 2) Separate(picture, kSide * x + kLanes, row, weights, planes[0], right);
      }
      HWY_UNROLL(2)
      for (int c = 0; c < 2; ++c) {
        const Floats mean = kSide == 1 ? left[c]
                                       : All(0.25f) * (hn::ConcatEven(kF, right[c], left[c]) +
                                                       hn::ConcatOdd(kF, right[c], left[c]));
        StoreLevels(hn::MulAdd(mean, All(gains[c]), All(128)), x, y, planes[1 + c]);
      }
    }
  }
}

void Convert(const cv::Mat3b& picture, const cv::Vec3f& weights, std::array<cv::Mat1b, 3> planes) {
  (planes[1].cols == picture.cols ? ConvertBy<1> : ConvertBy<2>)(picture, weights, planes);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void ToYuv(const cv::Mat3b& picture, const cv::Vec3f& weights,
           const std::array<cv::Mat1b, 3>& planes) {
  FATHOM_DISPATCH(Convert, picture, weights, planes);
}

}  // namespace fathom
#endif
