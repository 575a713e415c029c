#include "engine/stereo/anaglyph.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stereo/anaglyph.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// The rows give the output's blue, green and red. The columns weight the left eye's blue, green and
// red, and then the right eye's.
constexpr std::array<std::array<float, 6>, 3> kDubois = {
    {{-0.017f, -0.050f, -0.048f, 1.234f, -0.093f, -0.026f},
     {-0.024f, -0.062f, -0.062f, 0.009f, 0.761f, 0.377f},
     {0.164f, 0.449f, 0.437f, -0.007f, -0.032f, -0.011f}}};

template <size_t kCount>
HWY_INLINE Floats Polynomial(Floats x, const std::array<float, kCount>& from_highest) {
  Floats sum = All(0);
  HWY_UNROLL(8)
  for (const float coefficient : from_highest) sum = hn::MulAdd(sum, x, All(coefficient));
  return sum;
}

// SrgbToLinear and LinearToSrgb approximate the sRGB curves by polynomials, to a tenth of an 8-bit
// level.
HWY_INLINE Floats SrgbToLinear(Floats level) {
  constexpr std::array kCurve = {0.07873101f, -0.2856737f, 0.6480524f,
                                 0.5262974f,  0.03179152f, 0.000954417f};
  const Floats x = level * All(1 / 255.0f);
  return hn::IfThenElse(x > All(0.04045f), Polynomial(x, kCurve), x * All(1 / 12.92f));
}

HWY_INLINE Floats LinearToSrgb(Floats light) {
  constexpr std::array kCurve = {-0.7410927f, 2.76342f,  -4.206085f,  3.433847f,
                                 -1.767386f,  1.558794f, -0.04157636f};
  const Floats x = hn::Clamp(light, All(0), All(1));
  return All(255) *
         hn::IfThenElse(x > All(0.0031308f), Polynomial(hn::Sqrt(x), kCurve), x * All(12.92f));
}

HWY_INLINE void MixVector(const cv::Vec3b* left, const cv::Vec3b* right, cv::Vec3b* out) {
  const std::array eyes = {LoadBgr(left->val), LoadBgr(right->val)};
  std::array<Floats, 3> mixed = {All(0), All(0), All(0)};
  HWY_UNROLL(6)
  for (int i = 0; i < 6; ++i) {
    const Floats light = SrgbToLinear(eyes[i / 3][i % 3]);
    HWY_UNROLL(3)
    for (int c = 0; c < 3; ++c) mixed[c] = hn::MulAdd(All(kDubois[c][i]), light, mixed[c]);
  }
  const auto level = [&](int c) HWY_ATTR {
    return hn::DemoteTo(kBytes, hn::NearestInt(LinearToSrgb(mixed[c])));
  };
  hn::StoreInterleaved3(level(0), level(1), level(2), kBytes, out->val);
}

void MixPixels(const cv::Vec3b* left, const cv::Vec3b* right, cv::Vec3b* out, size_t count) {
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) MixVector(left + i, right + i, out + i);
  std::array<std::array<cv::Vec3b, kLanes>, 2> rest;
  std::copy(left + i, left + count, rest[0].begin());
  std::copy(right + i, right + count, rest[1].begin());
  MixVector(rest[0].data(), rest[1].data(), rest[0].data());
  std::copy_n(rest[0].begin(), count - i, out + i);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void MixAnaglyph(const cv::Mat3b& left, const cv::Mat3b& right, cv::Mat3b out) {
  HWY_EXPORT_T(Versions, MixPixels);
  for (int y = 0; y < out.rows; ++y)
    HWY_DYNAMIC_DISPATCH_T(Versions)(left[y], right[y], out[y], out.cols);
}

}  // namespace fathom
#endif
