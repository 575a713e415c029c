#include "engine/backbone/rows.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backbone/rows.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr int kRun = 64;

HWY_INLINE void StoreReal(Floats value, float* to) { Store(value, to); }
HWY_INLINE void StoreReal(Floats value, hwy::bfloat16_t* to) {
  constexpr hn::Rebind<uint16_t, decltype(kF)> kHalves;
  const auto bits = hn::BitCast(hn::RebindToUnsigned<decltype(kF)>(),
                                hn::BitCast(kI, value) + hn::Set(kI, 0x8000));
  hn::StoreU(hn::TruncateTo(kHalves, hn::ShiftRight<16>(bits)), kHalves,
             reinterpret_cast<uint16_t*>(to));
}

// NOLINTBEGIN(modernize-use-std-numbers): these coefficients are only near such constants.
// To one part in ten thousand, for exponents within +-100.
HWY_INLINE Floats PowerOfTwo(Floats exponent) {
  const Floats rounder = All(0x1.8p23f);  // Adding it leaves the nearest integer in the low bits.
  const Floats shifted = exponent + rounder;
  const Floats rest = exponent - (shifted - rounder);
  Floats power = hn::MulAdd(rest, All(0.05517166f), All(0.24261113f));
  power = hn::MulAdd(rest, power, All(0.69326097f));
  power = hn::MulAdd(rest, power, All(0.99992806f));
  return hn::BitCast(kF, hn::BitCast(kI, power) + hn::ShiftLeft<23>(hn::BitCast(kI, shifted)));
}

// Hendrycks and Gimpel's tanh form, written as a sigmoid.
HWY_INLINE Floats Gelu(Floats x) {
  const Floats bounded = hn::Max(hn::Min(x, All(8)), All(-8));
  const Floats exponent =
      bounded * hn::MulAdd(bounded * bounded, All(-0.1029432f), All(-2.302208f));
  return x * hn::ApproximateReciprocal(All(1) + PowerOfTwo(exponent));
}

// NOLINTEND(modernize-use-std-numbers)

struct Extremes {
  Floats low = All(3e38f);
  Floats high = All(-3e38f);

  void Take(Floats value) {
    low = hn::Min(low, value);
    high = hn::Max(high, value);
  }
};

HWY_INLINE void RoundRow(const float* values, int width, const Extremes& extremes,
                         const ByteRows& out, int row) {
  const float low = hn::ReduceMin(kF, extremes.low);
  const float step = (hn::ReduceMax(kF, extremes.high) - low) / out.largest_byte + 1e-20f;
  out.offsets[row] = low;
  out.steps[row] = step;
  const Floats inverse = All(1 / step);
  const Floats lowest = All(low);
  uint8_t* bytes = out.bytes + row * width;
  for (int x = 0; x < width; x += kLanes) {
    const Floats level = hn::MulAdd(Load(values + x) - lowest, inverse, All(0.5f));
    hn::StoreU(hn::DemoteTo(kBytes, hn::ConvertInRangeTo(kI, level)), kBytes, bytes + x);
  }
}

template <bool Normalise>
void Round(const float* rows, int width, const ByteRows& out) {
  for (int row = 0; row < out.count; ++row, rows += width) {
    Extremes extremes;
    Floats sum = All(0);
    Floats squares = All(0);
    for (int x = 0; x < width; x += kLanes) {
      const Floats value = Load(rows + x);
      extremes.Take(value);
      sum += value;
      squares = hn::MulAdd(value, value, squares);
    }
    RoundRow(rows, width, extremes, out, row);
    if (!Normalise) continue;
    const float mean = hn::ReduceSum(kF, sum) / width;
    const float variance = std::max(hn::ReduceSum(kF, squares) / width - mean * mean, 0.0f);
    const float gain = 1 / std::sqrt(variance + 1e-6f);
    out.offsets[row] = (out.offsets[row] - mean) * gain;
    out.steps[row] *= gain;
  }
}

void RoundPlain(const float* rows, int width, const ByteRows& out) {
  Round<false>(rows, width, out);
}
void RoundNormalised(const float* rows, int width, const ByteRows& out) {
  Round<true>(rows, width, out);
}

// Calls `use` with the column and the real values of each vector of a row.
template <class Use>
HWY_INLINE void ForEachOutput(const LayerSums sums, int row, const Use& use) {
  const Floats offset = All(sums.inputs.offsets[row]);
  const Floats step = All(sums.inputs.steps[row]);
  const int32_t* integers = sums.sums + row * sums.width;
  for (int x = 0; x < sums.width; x += kLanes) {
    use(x, hn::MulAdd(hn::ConvertTo(kF, hn::LoadU(kI, integers + x)), step * Load(sums.scales + x),
                      hn::MulAdd(offset, Load(sums.weight_totals + x), Load(sums.bias + x))));
  }
}

void Activate(const LayerSums& sums, float* spare, const ByteRows& out) {
  for (int row = 0; row < out.count; ++row) {
    Extremes extremes;
    ForEachOutput(sums, row, [&](int x, Floats value) HWY_ATTR {
      const Floats active = Gelu(value);
      extremes.Take(active);
      Store(active, spare + x);
    });
    RoundRow(spare, sums.width, extremes, out, row);
  }
}

void Add(const LayerSums& sums, float* rows) {
  for (int row = 0; row < sums.inputs.count; ++row, rows += sums.width) {
    ForEachOutput(sums, row, [rows](int x, Floats value) HWY_ATTR {
      Store(Load(rows + x) + value, rows + x);
    });
  }
}

template <class Real>
void SplitAs(const LayerSums& sums, int64_t head_step, Real* out) {
  for (int row = 0; row < sums.inputs.count; ++row, out += kRun) {
    ForEachOutput(sums, row, [=](unsigned x, Floats value) HWY_ATTR {
      StoreReal(value, out + x / kRun * head_step + x % kRun);
    });
  }
}

void Split(const LayerSums& sums, Operands reals, int64_t head_step, void* out) {
  reals == Operands::kHalves ? SplitAs(sums, head_step, static_cast<hwy::bfloat16_t*>(out))
                             : SplitAs(sums, head_step, static_cast<float*>(out));
}

template <class Real>
void RaiseAs(float* scores, int count, int width, int used, Real* out, float* totals) {
  for (int row = 0; row < count; ++row) {
    std::fill(scores + row * width + used, scores + (row + 1) * width, -1e30f);
  }
  for (int row = 0; row < count; ++row, scores += width, out += width) {
    Floats even = Load(scores);
    Floats odd = even;
    for (int x = 0; x < width; x += 2 * kLanes) {
      even = hn::Max(even, Load(scores + x));
      odd = hn::Max(odd, Load(scores + x + kLanes));
    }
    const Floats highest = hn::MaxOfLanes(kF, hn::Max(even, odd));
    Floats total = All(0);
    for (int x = 0; x < width; x += kLanes) {
      const Floats power = PowerOfTwo(hn::Max(Load(scores + x) - highest, All(-60)));
      total += power;
      StoreReal(power, out + x);
    }
    totals[row] = hn::ReduceSum(kF, total);
  }
}

void Raise(float* scores, int count, int width, int used, Operands reals, void* out,
           float* totals) {
  reals == Operands::kHalves
      ? RaiseAs(scores, count, width, used, static_cast<hwy::bfloat16_t*>(out), totals)
      : RaiseAs(scores, count, width, used, static_cast<float*>(out), totals);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void RoundRows(const float* rows, int width, const ByteRows& out) {
  FATHOM_DISPATCH(RoundPlain, rows, width, out);
}

void NormaliseAndRoundRows(const float* rows, int width, const ByteRows& out) {
  FATHOM_DISPATCH(RoundNormalised, rows, width, out);
}

void ActivateAndRoundRows(const LayerSums& sums, float* spare, const ByteRows& out) {
  FATHOM_DISPATCH(Activate, sums, spare, out);
}

void AddRows(const LayerSums& sums, float* rows) { FATHOM_DISPATCH(Add, sums, rows); }

void SplitHeads(const LayerSums& sums, Operands reals, int64_t head_step, void* out) {
  FATHOM_DISPATCH(Split, sums, reals, head_step, out);
}

void RaiseScores(float* scores, int count, int width, int used, Operands reals, void* out,
                 float* totals) {
  FATHOM_DISPATCH(Raise, scores, count, width, used, reals, out, totals);
}

}  // namespace fathom
#endif
