#include "engine/simd/sample.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/sample.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Clamps a coordinate to the plane. NaN becomes 0, so that no read is out of bounds.
HWY_INLINE Floats Inside(Floats position, int pixels) {
  return hn::Min(hn::IfThenElseZero(position > All(0), position), All(pixels - 1));
}

void Sample(const cv::Mat1f& plane, const float* xs, const float* ys, int count, float* out) {
  const float* values = plane[0];
  const int width = plane.cols;
  const int height = plane.rows;
  for (int step = 0; step < count; step += kLanes) {
    const int i = ClampVectorStart(step, count);
    const Floats x = Inside(Load(xs + i), width);
    const Floats y = Inside(Load(ys + i), height);
    const Floats column = hn::Min(hn::Floor(x), All(width - 2));
    const Floats row = hn::Min(hn::Floor(y), All(height - 2));
    // Under a smooth warp the sources mostly lie in a window of three rows and two vectors, and
    // shuffling that beats a gather.
    const int left = std::min<int>(hn::GetLane(column), width - 2 * kLanes);
    const int top = std::min<int>(hn::ReduceMin(kF, row), height - 3);
    const Floats across = column - All(left);
    const bool in_window =
        left >= 0 && top >= 0 &&
        hn::AllTrue(kF, hn::And(hn::And(across >= All(0), across < All(2 * kLanes - 1)),
                                row <= All(top + 1)));
    if (in_window) {
      const Ints lanes = hn::ConvertTo(kI, across);
      const auto blend_row = [&](int r) HWY_ATTR {
        const float* start = values + (top + r) * width + left;
        const auto pick = [&](Ints at) HWY_ATTR {
          return hn::TwoTablesLookupLanes(kF, Load(start), Load(start + kLanes),
                                          hn::IndicesFromVec(kF, at));
        };
        return Lerp(pick(lanes), pick(lanes + hn::Set(kI, 1)), x - column);
      };
      const auto first = row == All(top);
      const Floats middle = blend_row(1);
      Store(Lerp(hn::IfThenElse(first, blend_row(0), middle),
                 hn::IfThenElse(first, middle, blend_row(2)), y - row),
            out + i);
      continue;
    }
    const Ints at = hn::ConvertTo(kI, row) * hn::Set(kI, width) + hn::ConvertTo(kI, column);
    const auto blend_row = [&](const float* start) HWY_ATTR {
      return Lerp(hn::GatherIndex(kF, start, at), hn::GatherIndex(kF, start + 1, at), x - column);
    };
    Store(Lerp(blend_row(values), blend_row(values + width), y - row), out + i);
  }
}

void SampleColours(const cv::Mat3b& image, const float* xs, const float* ys, int count,
                   uint8_t* out) {
  const int step = image.step;
  // Two channels share each 32-bit lane, and are blended as 16-bit numbers.
  constexpr hn::Repartition<int16_t, decltype(kI)> kHalves;
  const auto even = [](Ints words) HWY_ATTR { return words & hn::Set(kI, 0x00FF00FF); };
  const auto weight = [](Floats share) HWY_ATTR {
    const Ints fixed = hn::ConvertTo(kI, share * All(32767));
    return fixed | hn::ShiftLeft<16>(fixed);
  };
  const auto lerp = [&](Ints from, Ints to, Ints share) HWY_ATTR {
    const auto start = hn::BitCast(kHalves, from);
    return hn::BitCast(kI, start + hn::MulFixedPoint15(hn::BitCast(kHalves, to) - start,
                                                       hn::BitCast(kHalves, share)));
  };
  for (int start = 0; start < count; start += kLanes) {
    const int i = ClampVectorStart(start, count);
    const Floats x = Inside(Load(xs + i), image.cols);
    const Floats y = Inside(Load(ys + i), image.rows);
    const Floats column = hn::Min(hn::Floor(x), All(image.cols - 2));
    const Floats row = hn::Min(hn::Floor(y), All(image.rows - 2));
    const Ints at =
        hn::ConvertTo(kI, row) * hn::Set(kI, step) + hn::ConvertTo(kI, column) * hn::Set(kI, 3);
    const Ints across = weight(x - column);
    const Ints down = weight(y - row);
    // A gather reads four bytes. It starts one byte before the right-hand pixel, so that it never
    // passes the end of the image.
    const auto blend_row = [&](int offset) HWY_ATTR {
      const auto* words = reinterpret_cast<const int32_t*>(image.data);
      const Ints left = hn::GatherOffset(kI, words, at + hn::Set(kI, offset));
      const Ints right = hn::GatherOffset(kI, words, at + hn::Set(kI, offset + 2));
      return std::array<Ints, 2>{
          lerp(even(left), even(hn::ShiftRight<8>(right)), across),
          lerp(even(hn::ShiftRight<8>(left)), even(hn::ShiftRight<16>(right)), across)};
    };
    const auto upper = blend_row(0);
    const auto lower = blend_row(step);
    const Ints blue_red = lerp(upper[0], lower[0], down);
    const Ints green = lerp(upper[1], lower[1], down);
    const auto low_byte = [](Ints words) HWY_ATTR {
      return hn::TruncateTo(kBytes, hn::BitCast(hn::RebindToUnsigned<decltype(kI)>(), words));
    };
    hn::StoreInterleaved3(low_byte(blue_red), low_byte(green),
                          low_byte(hn::ShiftRight<16>(blue_red)), kBytes, out + 3 * i);
  }
}

void Blend(const float* from, const float* to, float share, int count, float* out) {
  for (int start = 0; start < count; start += kLanes) {
    const int i = ClampVectorStart(start, count);
    Store(Lerp(Load(from + i), Load(to + i), All(share)), out + i);
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void SampleBilinear(const cv::Mat1f& plane, const cv::Mat1f& x, const cv::Mat1f& y,
                    cv::Mat1f& out) {
  out.create(x.size());
  FATHOM_DISPATCH(Sample, plane, x[0], y[0], x.total(), out[0]);
}

void SampleBilinear(const cv::Mat3b& image, const cv::Mat1f& x, const cv::Mat1f& y,
                    cv::Mat3b& out) {
  out.create(x.size());
  FATHOM_DISPATCH(SampleColours, image, x[0], y[0], x.total(), out.data);
}

void SampleBetweenRows(const cv::Mat1f& plane, int row, float share, cv::Mat1f& out) {
  out.create(1, plane.cols);
  FATHOM_DISPATCH(Blend, plane[row], plane[row + 1], share, plane.cols, out[0]);
}

}  // namespace fathom
#endif
