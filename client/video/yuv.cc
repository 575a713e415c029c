#include "client/video/yuv.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "client/video/yuv.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Levels in 10 bits are those in 8, times four. That holds for FFmpeg's RGB too, whose white is
// 1020.
template <class Sample>
struct Depth {
  static constexpr hn::Rebind<Sample, decltype(kF)> kSamples{};
  static constexpr float kStep = sizeof(Sample) == 1 ? 1 : 4;
};

template <class Sample>
HWY_INLINE void StoreLevels(Floats levels, int x, int y, cv::Mat& plane) {
  constexpr auto kSamples = Depth<Sample>::kSamples;
  const auto samples = hn::DemoteTo(kSamples, hn::NearestInt(levels));
  if (HWY_LIKELY(x + kLanes <= plane.cols)) {
    hn::StoreU(samples, kSamples, plane.ptr<Sample>(y) + x);
  } else if (x < plane.cols) {
    hn::StoreN(samples, kSamples, plane.ptr<Sample>(y) + x, plane.cols - x);
  }
}

// Stores the luma of the vector at (x, y), and adds its blue and red differences to `chroma`.
template <class Sample>
HWY_INLINE void Separate(const cv::Mat& picture, int x, int y, cv::Vec3f weights, cv::Mat& plane,
                         std::array<Floats, 2>& chroma) {
  using Levels = Depth<Sample>;
  if (x >= picture.cols) return;
  std::array<Sample, 3 * kLanes> last;
  const Sample* from = picture.ptr<Sample>(y) + 3 * x;
  if (x + kLanes > picture.cols) {
    std::fill(std::copy_n(from, 3 * (picture.cols - x), last.begin()), last.end(), 0);
    from = last.data();
  }
  std::array<hn::Vec<decltype(Levels::kSamples)>, 3> bgr;
  hn::LoadInterleaved3(Levels::kSamples, from, bgr[0], bgr[1], bgr[2]);
  const Floats blue = hn::ConvertTo(kF, hn::PromoteTo(kI, bgr[0]));
  const Floats green = hn::ConvertTo(kF, hn::PromoteTo(kI, bgr[1]));
  const Floats red = hn::ConvertTo(kF, hn::PromoteTo(kI, bgr[2]));
  const Floats luma =
      hn::MulAdd(blue, All(weights[0]), hn::MulAdd(green, All(weights[1]), red * All(weights[2])));
  StoreLevels<Sample>(hn::MulAdd(luma, All(219 / 255.0f), All(16 * Levels::kStep)), x, y, plane);
  chroma = {chroma[0] + blue - luma, chroma[1] + red - luma};
}

template <class Sample, int kSide>
void ConvertBy(const cv::Mat& picture, cv::Vec3f weights, std::array<cv::Mat, 3>& planes) {
  using Levels = Depth<Sample>;
  const std::array gains = {112 / 255.0f / (1 - weights[0]), 112 / 255.0f / (1 - weights[2])};
  for (int y = 0; y < planes[1].rows; ++y) {
    for (int x = 0; x < planes[1].cols; x += kLanes) {
      std::array<Floats, 2> left = {All(0), All(0)};
      std::array<Floats, 2> right = left;
      for (int row = kSide * y; row < kSide * (y + 1); ++row) {
        Separate<Sample>(picture, kSide * x, row, weights, planes[0], left);
        if (kSide == 2)
          Separate<Sample>(picture, kSide * x + kLanes, row, weights, planes[0], right);
      }
      HWY_UNROLL(2)
      for (int c = 0; c < 2; ++c) {
        const Floats mean = kSide == 1 ? left[c]
                                       : All(0.25f) * (hn::ConcatEven(kF, right[c], left[c]) +
                                                       hn::ConcatOdd(kF, right[c], left[c]));
        StoreLevels<Sample>(hn::MulAdd(mean, All(gains[c]), All(128 * Levels::kStep)), x, y,
                            planes[1 + c]);
      }
    }
  }
}

void Convert(const cv::Mat& picture, const cv::Vec3f& weights, std::array<cv::Mat, 3> planes) {
  if (planes[1].cols == picture.cols) {
    ConvertBy<uint8_t, 1>(picture, weights, planes);
  } else {
    (picture.depth() == CV_8U ? ConvertBy<uint8_t, 2> : ConvertBy<uint16_t, 2>)(picture, weights,
                                                                                planes);
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void ToYuv(const cv::Mat& picture, const cv::Vec3f& weights, const std::array<cv::Mat, 3>& planes) {
  FATHOM_DISPATCH(Convert, picture, weights, planes);
}

}  // namespace fathom
#endif
