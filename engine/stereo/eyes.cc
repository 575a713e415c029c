#include "engine/stereo/eyes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stereo/eyes.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Adjacent pixels that land more than this many pixels apart belong to different surfaces.
constexpr float kMaxStretch = 1.5f;

struct Offsets {
  int least = std::numeric_limits<int>::max();
  int most = std::numeric_limits<int>::min();
};

// The three channels of a colour are packed into one integer, this many bits apart.
constexpr int kChannelBits = 10;
constexpr int kLargest = (1 << kChannelBits) - 1;

template <class Sample>
constexpr hn::Rebind<Sample, decltype(kF)> kSamples;

// Interpolates one channel of four packed colours.
template <class Sample, int kChannel>
HWY_INLINE hn::Vec<decltype(kSamples<Sample>)> Blend(const std::array<Ints, 4>& taps,
                                                     const std::array<Floats, 4>& weights) {
  const auto level = [&](int i) HWY_ATTR {
    return hn::ConvertTo(kF,
                         hn::ShiftRight<kChannel * kChannelBits>(taps[i]) & hn::Set(kI, kLargest));
  };
  Ints blended = hn::NearestInt(hn::MulAdd(level(0), weights[0], level(1) * weights[1]) +
                                hn::MulAdd(level(2), weights[2], level(3) * weights[3]));
  if (sizeof(Sample) > 1) blended = hn::Min(blended, hn::Set(kI, kLargest));
  return hn::DemoteTo(kSamples<Sample>, blended);
}

// Renders one row. A vector of output pixels draws on only a few distinct integer offsets, so
// trying each offset from far to near needs neither a depth buffer nor a gather.
template <class Sample>
class RowRenderer {
 public:
  using Pixel = cv::Vec<Sample, 3>;

  RowRenderer(int width, int reach)
      : width_(width),
        margin_(hwy::RoundUpTo(2 * reach + 6, kLanes) + kLanes),
        padded_(hwy::RoundUpTo(width, kLanes) + 2 * margin_),
        colours_(padded_ + kLanes),
        shifts_(padded_ + kLanes),
        leaving_(padded_ / kLanes) {}

  void Take(const Pixel* pixels, const float* shifts) {
    std::array<Pixel, kLanes> last;
    for (int x = 0; x < width_; x += kLanes) {
      const Pixel* from = pixels + x;
      if (x + kLanes > width_) {
        std::copy(from, pixels + width_, last.begin());
        from = last.data();
      }
      std::array<hn::Vec<decltype(kSamples<Sample>)>, 3> bgr;
      hn::LoadInterleaved3(kSamples<Sample>, from->val, bgr[0], bgr[1], bgr[2]);
      hn::StoreU(
          hn::Or3(hn::PromoteTo(kI, bgr[0]), hn::ShiftLeft<kChannelBits>(hn::PromoteTo(kI, bgr[1])),
                  hn::ShiftLeft<2 * kChannelBits>(hn::PromoteTo(kI, bgr[2]))),
          kI, &colours_[margin_ + x]);
    }
    std::copy_n(shifts, width_, &shifts_[margin_]);
    RepeatEnds(colours_);
    RepeatEnds(shifts_);
    for (int x = kLanes; x < padded_; x += kLanes) {
      const Floats before = Load(&shifts_[x - 1]);
      const Floats after = Load(&shifts_[x + 1]);
      const Floats low = hn::Floor(hn::Min(before, after));
      const Floats high = hn::Ceil(hn::Max(before, after));
      const float first = hn::GetLane(low);
      // Most vectors lie between two consecutive integer offsets, and need no reduction.
      const bool even = hn::AllTrue(kF, hn::And(low >= All(first), high <= All(first + 1)));
      leaving_[x / kLanes] = {static_cast<int>(even ? first : hn::ReduceMin(kF, low)),
                              static_cast<int>(even ? first + 1 : hn::ReduceMax(kF, high))};
    }
  }

  // `way` is 1 if a positive shift moves pixels right, and -1 if it moves them left.
  void Render(int way, Pixel* out) {
    FindArrivals(way);
    std::array<Pixel, kLanes> last;
    for (int x = 0; x < width_; x += kLanes) {
      const bool whole = x + kLanes <= width_;
      RenderVector(way, margin_ + x, whole ? out[x].val : last[0].val);
      if (!whole) std::copy_n(last.begin(), width_ - x, out + x);
    }
  }

 private:
  template <class T>
  void RepeatEnds(std::vector<T>& row) const {
    std::fill_n(row.begin(), margin_, row[margin_]);
    std::fill(row.begin() + margin_ + width_, row.end(), row[margin_ + width_ - 1]);
  }

  void FindArrivals(int way) {
    arriving_.assign(leaving_.size(), {});
    for (int block = 1; block < leaving_.size(); ++block) {
      const auto [least, most] = leaving_[block];
      const int first = std::max(block * kLanes + std::min(way * least, way * most) - 1, 0);
      const int last =
          std::min((block + 1) * kLanes + std::max(way * least, way * most), padded_ - 1);
      for (int to = first / kLanes; to <= last / kLanes; ++to) {
        arriving_[to] = {std::min(arriving_[to].least, least), std::max(arriving_[to].most, most)};
      }
    }
  }

  HWY_INLINE void RenderVector(int way, int x, Sample* out) const {
    const Offsets offsets = arriving_[x / kLanes];
    // The output pixel lies between where taps[1] and taps[2] land, `short_by` before taps[2].
    std::array<Ints, 4> taps = {hn::Zero(kI), hn::Zero(kI), hn::Zero(kI), hn::Zero(kI)};
    Floats short_by = All(0);
    Floats stretch = All(1);
    for (int offset = offsets.least; offset <= offsets.most; ++offset) {
      const int source = x - way * offset;
      const Floats next = Load(&shifts_[source + way]);
      const Floats beyond = next - All(offset - 1);
      const auto covers = beyond > All(0);
      short_by = hn::IfThenElse(covers, beyond, short_by);
      stretch = hn::IfThenElse(covers, All(1) + next - Load(&shifts_[source]), stretch);
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) {
        taps[i] = hn::IfThenElse(hn::RebindMask(kI, covers),
                                 hn::LoadU(kI, &colours_[source + way * (i - 1)]), taps[i]);
      }
    }
    const Floats back =
        hn::Min(short_by / hn::Clamp(stretch, All(1e-3f), All(kMaxStretch)), All(1));
    const Floats on = All(1) - back;
    const Floats bend = All(-0.5f) * on * back;
    const std::array<Floats, 4> weights = {
        bend * back, hn::MulAdd(bend, hn::MulAdd(All(3), on, All(-2)), back),
        hn::MulAdd(bend, hn::MulAdd(All(3), back, All(-2)), on), bend * on};
    hn::StoreInterleaved3(Blend<Sample, 0>(taps, weights), Blend<Sample, 1>(taps, weights),
                          Blend<Sample, 2>(taps, weights), kSamples<Sample>, out);
  }

  const int width_;
  const int margin_;
  const int padded_;
  std::vector<int32_t> colours_;
  std::vector<float> shifts_;
  std::vector<Offsets> leaving_;   // The range of offsets in each vector of source pixels.
  std::vector<Offsets> arriving_;  // The range of offsets that reach each output vector.
};

template <class Sample>
void RenderRowsOf(const cv::Mat& image, const cv::Mat1f& shift, cv::Mat left, cv::Mat right) {
  using Pixel = RowRenderer<Sample>::Pixel;
  RowRenderer<Sample> renderer(image.cols, std::ceil(cv::norm(shift, cv::NORM_INF)));
  for (int y = 0; y < image.rows; ++y) {
    renderer.Take(image.ptr<Pixel>(y), shift[y]);
    renderer.Render(1, left.ptr<Pixel>(y));
    renderer.Render(-1, right.ptr<Pixel>(y));
  }
}

void RenderRows(const cv::Mat& image, const cv::Mat1f& shift, const cv::Mat& left,
                const cv::Mat& right) {
  (image.depth() == CV_8U ? RenderRowsOf<uint8_t> : RenderRowsOf<uint16_t>)(image, shift, left,
                                                                            right);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void RenderEyes(const cv::Mat& image, const cv::Mat1f& shift, const cv::Mat& left,
                const cv::Mat& right) {
  FATHOM_DISPATCH(RenderRows, image, shift, left, right);
}

}  // namespace fathom
#endif
