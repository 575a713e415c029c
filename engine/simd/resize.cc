#include "engine/simd/resize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/resize.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Holds the resampling weights along one axis. A source pixel's weight is its overlap with a box as
// wide as an output pixel. The box is at least one source pixel wide, so enlarging is bilinear.
struct Taps {
  Taps(int from, int to) {
    const double scale = static_cast<double>(from) / to;
    const double box = std::max(scale, 1.0);
    count = std::min<int>(from, from % to == 0 ? box : std::ceil(box) + 1);
    for (int i = 0; i < to; ++i) {
      const double start = std::clamp((i + 0.5) * scale - box / 2, 0.0, from - box);
      firsts.push_back(std::min<int>(start, from - count));
      for (int pixel = firsts.back(); pixel < firsts.back() + count; ++pixel) {
        const double overlap = std::min(pixel + 1.0, start + box) - std::max<double>(pixel, start);
        weights.push_back(std::max(overlap, 0.0) / box);
      }
    }
  }

  int count;
  std::vector<int> firsts;
  std::vector<float> weights;
};

void SumRows(const cv::Mat3b& image, int first, const float* weights, int count, float* out) {
  const int values = 3 * image.cols;
  const size_t step = image.step;
  const uint8_t* top = image.ptr(first);
  int x = 0;
  for (; x + kLanes <= values; x += kLanes) {
    Floats sum = All(0);
    for (int i = 0; i < count; ++i)
      sum = hn::MulAdd(All(weights[i]), Load(top + i * step + x), sum);
    Store(sum, out + x);
  }
  for (; x < values; ++x) {
    out[x] = 0;
    for (int i = 0; i < count; ++i) out[x] += weights[i] * top[i * step + x];
  }
}

cv::Mat3b Resize(const cv::Mat3b& image, cv::Size size) {
  constexpr hn::FixedTag<float, 4> kPixel;  // The fourth lane is overwritten by the next pixel.
  const Taps across(image.cols, size.width);
  const Taps down(image.rows, size.height);
  std::vector<float> wide(3 * image.cols + 1);
  std::vector<float> narrow(3 * size.width + kLanes);
  cv::Mat3b resized(size);
  for (int y = 0; y < size.height; ++y) {
    SumRows(image, down.firsts[y], &down.weights[y * down.count], down.count, wide.data());
    const float* weight = across.weights.data();
    for (int x = 0; x < size.width; ++x) {
      const float* pixels = &wide[3 * across.firsts[x]];
      auto sum = hn::Zero(kPixel);
      for (int i = 0; i < across.count; ++i) {
        sum = hn::MulAdd(hn::Set(kPixel, *weight++), hn::LoadU(kPixel, pixels + 3 * i), sum);
      }
      hn::StoreU(sum, kPixel, &narrow[3 * x]);
    }
    for (int x = 0; x < 3 * size.width; x += kLanes) {
      hn::StoreN(hn::DemoteTo(kBytes, hn::NearestInt(Load(&narrow[x]))), kBytes, resized.ptr(y) + x,
                 3 * size.width - x);
    }
  }
  return resized;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

cv::Mat3b ResizeImage(const cv::Mat3b& image, cv::Size size) {
  if (image.size() == size) return image;
  FATHOM_DISPATCH(Resize, image, size);
}

}  // namespace fathom
#endif
