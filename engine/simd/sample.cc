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
  const float* top = plane[0];
  const float* bottom = plane[1];
  for (int step = 0; step < count; step += kLanes) {
    const int i = ClampVectorStart(step, count);
    const Floats x = Inside(Load(xs + i), plane.cols);
    const Floats y = Inside(Load(ys + i), plane.rows);
    const Floats column = hn::Min(hn::Floor(x), All(plane.cols - 2));
    const Floats row = hn::Min(hn::Floor(y), All(plane.rows - 2));
    const Ints at = hn::ConvertTo(kI, hn::MulAdd(row, All(plane.cols), column));
    // Under smooth motion the source pixels are mostly consecutive, and a load beats a gather.
    const int first = hn::GetLane(at);
    const bool in_a_row = hn::AllTrue(kI, at == hn::Iota(kI, first));
    const auto fetch = [&](const float* base) HWY_ATTR {
      return in_a_row ? Load(base + first) : hn::GatherIndex(kF, base, at);
    };
    const Floats upper = Lerp(fetch(top), fetch(top + 1), x - column);
    const Floats lower = Lerp(fetch(bottom), fetch(bottom + 1), x - column);
    Store(Lerp(upper, lower, y - row), out + i);
  }
}

// Each gather reads four bytes. Those of a right-hand pixel start one byte early, so that no read
// passes the end of the image.
void SampleColours(const cv::Mat3b& image, const float* xs, const float* ys, int count,
                   uint8_t* out) {
  const int step = image.step;
  const auto fetch = [&](Ints at, int offset) HWY_ATTR {
    return hn::GatherOffset(kI, reinterpret_cast<const int32_t*>(image.data),
                            at + hn::Set(kI, offset));
  };
  const auto channel = [](Ints words, int byte) HWY_ATTR {
    return hn::ConvertTo(kF, hn::ShiftRightSame(words, 8 * byte) & hn::Set(kI, 255));
  };
  for (int start = 0; start < count; start += kLanes) {
    const int i = ClampVectorStart(start, count);
    const Floats x = Inside(Load(xs + i), image.cols);
    const Floats y = Inside(Load(ys + i), image.rows);
    const Floats column = hn::Min(hn::Floor(x), All(image.cols - 2));
    const Floats row = hn::Min(hn::Floor(y), All(image.rows - 2));
    const Ints at =
        hn::ConvertTo(kI, row) * hn::Set(kI, step) + hn::ConvertTo(kI, column) * hn::Set(kI, 3);
    const std::array<Ints, 4> corners = {fetch(at, 0), fetch(at, 2), fetch(at, step),
                                         fetch(at, step + 2)};
    const auto blend = [&](int c) HWY_ATTR {
      const Floats upper = Lerp(channel(corners[0], c), channel(corners[1], c + 1), x - column);
      const Floats lower = Lerp(channel(corners[2], c), channel(corners[3], c + 1), x - column);
      return hn::DemoteTo(kBytes, hn::NearestInt(Lerp(upper, lower, y - row)));
    };
    hn::StoreInterleaved3(blend(0), blend(1), blend(2), kBytes, out + 3 * i);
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

}  // namespace fathom
#endif
