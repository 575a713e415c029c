#include "engine/stages/refine/weighted_median.h"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "engine/base/team.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/resize.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/refine/weighted_median.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr int kSide = 2 * kMedianRadius + 1;
constexpr int kPixels = kMedianCell * kMedianCell;

// Colour and position are scaled so that squared distance gives the weight formula's sum.
struct Sample {
  float value;
  std::array<float, 5> features;
};

// The pixels of a cell share their samples, so one sort serves them all.
class Window {
 public:
  void Gather(const cv::Mat1f& values, const cv::Mat3b& colours, cv::Point cell) {
    std::array<Sample, kSide * kSide> found;
    alignas(64) std::array<float, 32> keys;
    keys.fill(1e30f);
    count_ = 0;
    for (int y = std::max(cell.y - kMedianRadius, 0);
         y <= std::min(cell.y + kMedianRadius, values.rows - 1); ++y) {
      for (int x = std::max(cell.x - kMedianRadius, 0);
           x <= std::min(cell.x + kMedianRadius, values.cols - 1); ++x) {
        const cv::Vec3b& colour = colours(y, x);
        keys[count_] = values(y, x);
        found[count_++] = {
            values(y, x),
            {colour[0] * (1 / kMedianContrast), colour[1] * (1 / kMedianContrast),
             colour[2] * (1 / kMedianContrast), (x - cell.x) * (kMedianCell / kMedianReach),
             (y - cell.y) * (kMedianCell / kMedianReach)}};
      }
    }
    // A sample's rank is the number of smaller samples, plus the number of earlier equal ones.
    std::array<uint8_t, kSide * kSide> ties{};
    for (int i = 0; i < count_; ++i) {
      int lesser = 0;
      for (int k = 0; k < keys.size(); k += kLanes)
        lesser += hn::CountTrue(kF, Load(&keys[k]) < All(found[i].value));
      sorted_[lesser + ties[lesser]++] = found[i];
    }
  }

  Floats Median(const std::array<Floats, 5>& pixel) const {
    std::array<Floats, kSide * kSide> cumulative;
    Floats total = All(0);
    for (int i = 0; i < count_; ++i) {
      Floats distance = All(1);
      HWY_UNROLL(5)
      for (int f = 0; f < 5; ++f) {
        const Floats difference = pixel[f] - All(sorted_[i].features[f]);
        distance = hn::MulAdd(difference, difference, distance);
      }
      cumulative[i] = total += hn::ApproximateReciprocal(distance * distance * distance);
    }
    const Floats low = total * All((1 - kMedianBand) / 2);
    const Floats high = total - low;
    Floats reached = low;
    Floats sum = All(0);
    for (int i = 0; i < count_; ++i) {
      const Floats next = hn::Clamp(cumulative[i], low, high);
      sum = hn::MulAdd(next - reached, All(sorted_[i].value), sum);
      reached = next;
    }
    return sum / (high - low);
  }

 private:
  std::array<Sample, kSide * kSide> sorted_{};
  int count_ = 0;
};

cv::Mat1f Filter(const cv::Mat1f& values, const cv::Mat3b& guide) {
  const cv::Mat3b colours = ResizeImage(guide, values.size());
  std::array<std::array<float, kPixels>, 2> offsets{};
  for (int i = 0; i < kPixels; ++i) {
    const int row = i / kMedianCell;
    offsets[0][i] = (i % kMedianCell - (kMedianCell - 1) / 2.0f) / kMedianReach;
    offsets[1][i] = (row - (kMedianCell - 1) / 2.0f) / kMedianReach;
  }
  cv::Mat1f spans;
  cv::morphologyEx(values, spans, cv::MORPH_GRADIENT, cv::Mat1b::ones(kSide, kSide));
  cv::Mat1f filtered = ResizePlane(values, guide.size());
  Spread(values.rows, [&](int y) HWY_ATTR {
    Window window;
    std::array<uint8_t, 3 * kPixels> bgr{};
    std::array<float, kPixels> medians{};
    for (int x = 0; x < values.cols; ++x) {
      if (spans(y, x) < kMedianEvenSpan) continue;
      for (int row = 0; row < kMedianCell; ++row) {
        hwy::CopyBytes<3 * kMedianCell>(guide.ptr(y * kMedianCell + row, x * kMedianCell),
                                        &bgr[3 * kMedianCell * row]);
      }
      window.Gather(values, colours, {x, y});
      for (int i = 0; i < kPixels; i += kLanes) {
        const std::array<Floats, 3> colour = LoadBgr(&bgr[3 * i]);
        const Floats scale = All(1 / kMedianContrast);
        Store(window.Median({colour[0] * scale, colour[1] * scale, colour[2] * scale,
                             Load(&offsets[0][i]), Load(&offsets[1][i])}),
              &medians[i]);
      }
      for (int row = 0; row < kMedianCell; ++row) {
        std::copy_n(&medians[kMedianCell * row], kMedianCell,
                    filtered[y * kMedianCell + row] + x * kMedianCell);
      }
    }
  });
  return filtered;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

cv::Mat1f WeightedMedian(const cv::Mat1f& values, const cv::Mat3b& guide) {
  FATHOM_DISPATCH(Filter, values, guide);
}

}  // namespace fathom
#endif
