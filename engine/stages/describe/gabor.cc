#include "engine/stages/describe/gabor.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/simd/filter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/describe/gabor.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr int kTaps = 2 * kGaborRadius + 1;

struct Complex {
  Floats real;
  Floats imaginary;
};

class Wave {
 public:
  explicit Wave(float frequency) {
    const std::vector<float> envelope = GaussianTaps(kGaborSigma, kGaborRadius);
    for (int x = 0; x <= kGaborRadius; ++x) {
      cosine_[x] = envelope[kGaborRadius + x] * std::cos(frequency * x);
      sine_[x] = envelope[kGaborRadius + x] * std::sin(frequency * x);
    }
  }

  // `at(offset)` is the signal. The cosine is even and the sine odd, which halves the products.
  template <class Signal>
  HWY_INLINE Complex Apply(const Signal& at) const {
    Complex sum{at(0) * All(cosine_[0]), All(0)};
    for (int x = 1; x <= kGaborRadius; ++x) {
      sum.real = hn::MulAdd(at(x) + at(-x), All(cosine_[x]), sum.real);
      sum.imaginary = hn::MulAdd(at(x) - at(-x), All(sine_[x]), sum.imaginary);
    }
    return sum;
  }

 private:
  std::array<float, kGaborRadius + 1> cosine_{};
  std::array<float, kGaborRadius + 1> sine_{};
};

HWY_INLINE Floats Length(Floats a, Floats b) { return hn::Sqrt(hn::MulAdd(a, a, b * b)); }

std::array<cv::Mat1f, 2> Energies(const cv::Mat1f& plane, float across, float down) {
  const Wave row_wave(across);
  const Wave column_wave(down);
  const int width = plane.cols;
  // The vertical pass runs first, since only every other row is needed. Its rows are padded for the
  // horizontal pass.
  cv::Mat1f real(plane.rows / 2, width + 2 * kGaborRadius);
  cv::Mat1f imaginary(real.size());
  for (int y = 0; y < real.rows; ++y) {
    std::array<const float*, kTaps> rows{};
    for (int i = 0; i < kTaps; ++i) {
      rows[i] = plane[std::clamp(2 * y + i - kGaborRadius, 0, plane.rows - 1)];
    }
    const std::array out = {real[y] + kGaborRadius, imaginary[y] + kGaborRadius};
    for (int x = 0; x < width; x += kLanes) {
      const Complex sum = column_wave.Apply(
          [&](int offset) HWY_ATTR { return Load(rows[kGaborRadius + offset] + x); });
      Store(sum.real, out[0] + x);
      Store(sum.imaginary, out[1] + x);
    }
    for (float* row : out) {
      std::fill_n(row - kGaborRadius, kGaborRadius, row[0]);
      std::fill_n(row + width, kGaborRadius, row[width - 1]);
    }
  }

  std::array energies = {cv::Mat1f(real.rows, width), cv::Mat1f(real.rows, width)};
  for (int y = 0; y < real.rows; ++y) {
    const std::array in = {real[y] + kGaborRadius, imaginary[y] + kGaborRadius};
    const std::array out = {energies[0][y], energies[1][y]};
    for (int x = 0; x < width; x += kLanes) {
      const Complex a =
          row_wave.Apply([&](int offset) HWY_ATTR { return Load(in[0] + x + offset); });
      const Complex b =
          row_wave.Apply([&](int offset) HWY_ATTR { return Load(in[1] + x + offset); });
      Store(Length(a.real - b.imaginary, a.imaginary + b.real), out[0] + x);
      Store(Length(a.real + b.imaginary, a.imaginary - b.real), out[1] + x);
    }
  }
  return energies;
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

std::array<cv::Mat1f, 2> GaborEnergies(const cv::Mat1f& plane, float across, float down) {
  FATHOM_DISPATCH(Energies, plane, across, down);
}

}  // namespace fathom
#endif
