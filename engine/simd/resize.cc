#include "engine/simd/resize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "engine/base/team.h"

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

// `Count` is the number of taps, or 0 where it is too large to unroll.
template <int Count>
void SumColumns(const float* wide, const Taps& across, float* out) {
  constexpr hn::FixedTag<float, 4> kPixel;  // The fourth lane is overwritten by the next pixel.
  const int count = Count > 0 ? Count : across.count;
  const float* weight = across.weights.data();
  for (const int first : across.firsts) {
    const float* pixels = wide + 3 * first;
    auto sum = hn::Zero(kPixel);
    for (int i = 0; i < count; ++i)
      sum = hn::MulAdd(hn::Set(kPixel, *weight++), hn::LoadU(kPixel, pixels + 3 * i), sum);
    hn::StoreU(sum, kPixel, out);
    out += 3;
  }
}

void ResizeRows(const cv::Mat3b& image, cv::Range rows, cv::Mat3b& resized) {
  constexpr std::array kSums = {SumColumns<0>, SumColumns<1>, SumColumns<2>, SumColumns<3>,
                                SumColumns<4>, SumColumns<5>, SumColumns<6>, SumColumns<7>};
  const Taps across(image.cols, resized.cols);
  const Taps down(image.rows, resized.rows);
  const int values = 3 * resized.cols;
  std::vector<float> wide(3 * image.cols + 1);
  std::vector<float> narrow(values + kLanes);
  for (int y = rows.start; y < rows.end; ++y) {
    SumRows(image, down.firsts[y], &down.weights[y * down.count], down.count, wide.data());
    kSums[across.count < kSums.size() ? across.count : 0](wide.data(), across, narrow.data());
    uint8_t* out = resized.ptr(y);
    for (int x = 0; x < values; x += kLanes) {
      const auto bytes = hn::DemoteTo(kBytes, hn::NearestInt(Load(&narrow[x])));
      x + kLanes <= values ? hn::StoreU(bytes, kBytes, out + x)
                           : hn::StoreN(bytes, kBytes, out + x, values - x);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

cv::Mat3b ResizeImage(const cv::Mat3b& image, cv::Size size) {
  if (image.size() == size) return image;
  cv::Mat3b resized(size);
  // A row takes as long as the source pixels that it reads.
  const int row_pixels = std::max<int>(size.width, image.total() / size.height);
  SpreadRows({row_pixels, size.height},
             [&](cv::Range rows) { FATHOM_DISPATCH(ResizeRows, image, rows, resized); });
  return resized;
}

}  // namespace fathom
#endif
