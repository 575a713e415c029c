#include "engine/simd/filter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/filter.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

void SumRows(const float* const* rows, std::span<const float> weights, float* out, int width) {
  int x = 0;
  for (; x + 4 * kLanes <= width; x += 4 * kLanes) {
    Floats a = All(0);
    Floats b = a;
    Floats c = a;
    Floats d = a;
    for (size_t i = 0; i < weights.size(); ++i) {
      const Floats weight = All(weights[i]);
      a = hn::MulAdd(weight, Load(rows[i] + x), a);
      b = hn::MulAdd(weight, Load(rows[i] + x + kLanes), b);
      c = hn::MulAdd(weight, Load(rows[i] + x + 2 * kLanes), c);
      d = hn::MulAdd(weight, Load(rows[i] + x + 3 * kLanes), d);
    }
    Store(a, out + x);
    Store(b, out + x + kLanes);
    Store(c, out + x + 2 * kLanes);
    Store(d, out + x + 3 * kLanes);
  }
  for (; x < width; x += kLanes) {
    const int start = ClampVectorStart(x, width);
    Floats sum = All(0);
    for (size_t i = 0; i < weights.size(); ++i) {
      sum = hn::MulAdd(All(weights[i]), Load(rows[i] + start), sum);
    }
    Store(sum, out + start);
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {
namespace {

void WeightedSum(const float* const* rows, std::span<const float> weights, float* out, int width) {
  FATHOM_DISPATCH(SumRows, rows, weights, out, width);
}

}  // namespace

std::vector<float> GaussianTaps(float sigma, int radius) {
  std::vector<float> taps;
  for (int x = -radius; x <= radius; ++x) taps.push_back(std::exp(-x * x / (2 * sigma * sigma)));
  const float sum = std::reduce(taps.begin(), taps.end());
  for (float& tap : taps) tap /= sum;
  return taps;
}

cv::Mat1f FilterRows(const cv::Mat1f& plane, std::span<const float> taps) {
  const int radius = taps.size() / 2;
  std::vector<float> padded(plane.cols + 2 * radius);
  std::vector<const float*> shifted(taps.size());
  std::iota(shifted.begin(), shifted.end(), padded.data());
  cv::Mat1f out(plane.size());
  for (int y = 0; y < plane.rows; ++y) {
    std::fill_n(padded.begin(), radius, plane(y, 0));
    std::copy_n(plane[y], plane.cols, padded.begin() + radius);
    std::fill_n(padded.end() - radius, radius, plane(y, plane.cols - 1));
    WeightedSum(shifted.data(), taps, out[y], plane.cols);
  }
  return out;
}

cv::Mat1f FilterColumns(const cv::Mat1f& plane, std::span<const float> taps) {
  const int radius = taps.size() / 2;
  std::vector<const float*> rows;
  for (int y = -radius; y < plane.rows + radius; ++y) {
    rows.push_back(plane[std::clamp(y, 0, plane.rows - 1)]);
  }
  cv::Mat1f out(plane.size());
  for (int y = 0; y < plane.rows; ++y) WeightedSum(&rows[y], taps, out[y], plane.cols);
  return out;
}

cv::Mat1f Blur(const cv::Mat1f& plane, float sigma) {
  const std::vector<float> taps = GaussianTaps(sigma, std::ceil(2.5f * sigma));
  return FilterColumns(FilterRows(plane, taps), taps);
}

cv::Mat1f PoolCells(const cv::Mat1f& plane, cv::Size cells) {
  const cv::Size cell(plane.cols / cells.width, plane.rows / cells.height);
  const std::vector<float> weights(cell.height, 1.0f / cell.area());
  std::vector<const float*> rows(cell.height);
  std::vector<float> columns(plane.cols);
  cv::Mat1f means(cells);
  for (int y = 0; y < cells.height; ++y) {
    for (int i = 0; i < cell.height; ++i) rows[i] = plane[y * cell.height + i];
    WeightedSum(rows.data(), weights, columns.data(), plane.cols);
    for (int x = 0; x < cells.width; ++x) {
      const auto first = columns.begin() + x * cell.width;
      means(y, x) = std::reduce(first, first + cell.width);
    }
  }
  return means;
}

}  // namespace fathom
#endif
