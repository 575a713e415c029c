#include "engine/stages/backbone/rows.h"

#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/backbone/rows.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// NOLINTBEGIN(modernize-use-std-numbers): these coefficients are only near such constants.
// Approximates 2^exponent to one part in ten thousand, for exponents within +-100.
HWY_INLINE Floats PowerOfTwo(Floats exponent) {
  const Floats rounder = All(0x1.8p23f);  // Adding it leaves the nearest integer in the low bits.
  const Floats shifted = exponent + rounder;
  const Floats rest = exponent - (shifted - rounder);
  Floats power = hn::MulAdd(rest, All(0.05517166f), All(0.24261113f));
  power = hn::MulAdd(rest, power, All(0.69326097f));
  power = hn::MulAdd(rest, power, All(0.99992806f));
  return hn::BitCast(kF, hn::BitCast(kI, power) + hn::ShiftLeft<23>(hn::BitCast(kI, shifted)));
}

// Computes Hendrycks and Gimpel's tanh approximation of GELU, written as a sigmoid.
HWY_INLINE Floats Gelu(Floats x) {
  const Floats bounded = hn::Max(hn::Min(x, All(8)), All(-8));
  const Floats exponent =
      bounded * hn::MulAdd(bounded * bounded, All(-0.1029432f), All(-2.302208f));
  return x * hn::ApproximateReciprocal(All(1) + PowerOfTwo(exponent));
}

// NOLINTEND(modernize-use-std-numbers)

// `level` must be from 0 to 255. Adding 2^23 leaves the nearest integer in the low bits.
HWY_INLINE void StoreRounded(Floats level, uint8_t* to) {
  constexpr hn::RebindToUnsigned<decltype(kF)> kBits;
  hn::StoreU(hn::TruncateTo(kBytes, hn::BitCast(kBits, level + All(0x1p23f))), kBytes, to);
}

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
    StoreRounded((Load(values + x) - lowest) * inverse, bytes + x);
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

// Calls `use` with the column and the dequantised values of each vector of a row. `sums` is passed
// by value, or the compiler would assume that every stored byte may alias it.
template <bool Scaled = true, class Use>
HWY_INLINE void ForEachOutput(const LayerSums sums, int row, const Use& use) {
  if (Scaled && sums.floats != nullptr) {
    const float* floats = sums.floats + row * sums.width;
    for (int x = 0; x < sums.width; x += kLanes) use(x, Load(floats + x) + Load(sums.bias + x));
    return;
  }
  const Floats offset = All(sums.inputs.offsets[row]);
  const Floats step = All(sums.inputs.steps[row]);
  const int32_t* integers = sums.sums + row * sums.width;
  for (int x = 0; x < sums.width; x += kLanes) {
    use(x, hn::MulAdd(hn::ConvertTo(kF, hn::LoadU(kI, integers + x)),
                      Scaled ? step * Load(sums.scales + x) : step,
                      hn::MulAdd(offset, Load(sums.weight_totals + x), Load(sums.bias + x))));
  }
}

void Activate(const LayerSums& sums, float* scratch, const ByteRows& out) {
  for (int row = 0; row < out.count; ++row) {
    Extremes extremes;
    ForEachOutput(sums, row, [&](int x, Floats value) HWY_ATTR {
      const Floats active = Gelu(value);
      extremes.Take(active);
      Store(active, scratch + x);
    });
    RoundRow(scratch, sums.width, extremes, out, row);
  }
}

void ActivatePlain(const LayerSums& sums, float* out) {
  for (int row = 0; row < sums.inputs.count; ++row, out += sums.width)
    ForEachOutput(sums, row, [out](int x, Floats value) HWY_ATTR { Store(Gelu(value), out + x); });
}

void Add(const LayerSums& sums, float* rows) {
  for (int row = 0; row < sums.inputs.count; ++row, rows += sums.width) {
    ForEachOutput(sums, row, [rows](int x, Floats value) HWY_ATTR {
      Store(Load(rows + x) + value, rows + x);
    });
  }
}

void Split(const LayerSums& sums, int64_t head_step, float* out) {
  for (int row = 0; row < sums.inputs.count; ++row, out += kHeadWidth) {
    ForEachOutput(sums, row, [=](unsigned x, Floats value) HWY_ATTR {
      Store(value, out + x / kHeadWidth * head_step + x % kHeadWidth);
    });
  }
}

void Columns(const float* head, int rows, ByteColumns& out) {
  constexpr hn::Rebind<int8_t, decltype(kF)> kSigned;
  constexpr int kVectors = kHeadWidth / kLanes;
  std::array<Extremes, kVectors> extremes;
  std::array<Floats, kVectors> means;
  std::array<Floats, kVectors> inverses;
  means.fill(All(0));
  for (int row = 0; row < rows; ++row) {
    for (int v = 0; v < kVectors; ++v) {
      const Floats value = Load(head + row * kHeadWidth + v * kLanes);
      extremes[v].Take(value);
      means[v] += value;
    }
  }
  for (int v = 0; v < kVectors; ++v) {
    means[v] /= All(rows);
    const Floats reach =
        hn::Max(extremes[v].high - means[v], means[v] - extremes[v].low) + All(1e-20f);
    inverses[v] = All(127) / reach;
    Store(means[v], &out.means[v * kLanes]);
    Store(reach / All(127), &out.steps[v * kLanes]);
  }
  int8_t* bytes = out.bytes;
  for (int row = 0; row < rows; ++row) {
    for (int v = 0; v < kVectors; ++v, head += kLanes, bytes += kLanes) {
      const Ints level = hn::NearestInt((Load(head) - means[v]) * inverses[v]);
      hn::StoreU(hn::DemoteTo(kSigned, level), kSigned, bytes);
    }
  }
}

void Totals(const int8_t* bytes, int rows, int width, float* totals) {
  for (int row = 0; row < rows; ++row, bytes += width)
    totals[row] = std::accumulate(bytes, bytes + width, 0);
}

void Softmax(const LayerSums& sums, float* scratch, const ByteRows& out) {
  const LayerSums scores = sums;  // A local copy cannot alias the bytes stored below.
  const Floats largest = All(std::log2(out.largest_byte));
  uint8_t* bytes = out.bytes;
  for (int row = 0; row < out.count; ++row) {
    Floats highest = All(-1e30f);
    ForEachOutput</*Scaled=*/false>(scores, row, [&](int x, Floats score) HWY_ATTR {
      highest = hn::Max(highest, score);
      Store(score, scratch + x);
    });
    const Floats shift = largest - hn::MaxOfLanes(kF, highest);
    Floats total = All(0);
    for (int x = 0; x < scores.width; x += kLanes, bytes += kLanes) {
      const Floats power = PowerOfTwo(hn::Max(Load(scratch + x) + shift, All(-60)));
      total += power;
      StoreRounded(power, bytes);
    }
    out.steps[row] = 1 / hn::ReduceSum(kF, total);
  }
}

void Mixed(const ByteRows& shares, const int32_t* sums, const ByteColumns& values, float* out,
           int out_step) {
  for (int row = 0; row < shares.count; ++row, sums += kHeadWidth, out += out_step) {
    const Floats step = All(shares.steps[row]);
    for (int x = 0; x < kHeadWidth; x += kLanes) {
      Store(hn::MulAdd(hn::ConvertTo(kF, hn::LoadU(kI, sums + x)), step * Load(&values.steps[x]),
                       Load(&values.means[x])),
            out + x);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void QuantiseRows(const float* rows, int width, const ByteRows& out) {
  FATHOM_DISPATCH(RoundPlain, rows, width, out);
}

void NormaliseAndQuantiseRows(const float* rows, int width, const ByteRows& out) {
  FATHOM_DISPATCH(RoundNormalised, rows, width, out);
}

void ActivateAndQuantiseRows(const LayerSums& sums, float* scratch, const ByteRows& out) {
  FATHOM_DISPATCH(Activate, sums, scratch, out);
}

void ActivateRows(const LayerSums& sums, float* out) { FATHOM_DISPATCH(ActivatePlain, sums, out); }

void AddRows(const LayerSums& sums, float* rows) { FATHOM_DISPATCH(Add, sums, rows); }

void SplitHeads(const LayerSums& sums, int64_t head_step, float* out) {
  FATHOM_DISPATCH(Split, sums, head_step, out);
}
void QuantiseColumns(const float* head, int rows, ByteColumns& out) {
  FATHOM_DISPATCH(Columns, head, rows, out);
}
void TotalRows(const int8_t* bytes, int rows, int width, float* totals) {
  FATHOM_DISPATCH(Totals, bytes, rows, width, totals);
}
void SoftmaxAndQuantiseRows(const LayerSums& scores, float* scratch, const ByteRows& out) {
  FATHOM_DISPATCH(Softmax, scores, scratch, out);
}
void MixValues(const ByteRows& shares, const int32_t* sums, const ByteColumns& values, float* out,
               int out_step) {
  FATHOM_DISPATCH(Mixed, shares, sums, values, out, out_step);
}

}  // namespace fathom
#endif
