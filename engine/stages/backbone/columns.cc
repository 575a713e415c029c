#include "engine/stages/backbone/columns.h"

#include <cmath>

#include "engine/simd/byte_product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/stages/backbone/columns.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// Returns value * factor, from 0 to 255, rounded into the lowest byte of each lane. The next two
// bytes are 0.
HWY_INLINE Ints LowByte(Floats value, Floats factor = All(1)) {
  return hn::BitCast(kI, hn::MulAdd(value, factor, All(0x1p23f)));
}

// Approximates 2^exponent to two parts in a thousand, which is finer than the byte it is rounded
// to. The exponent must be within +-100.
HWY_INLINE Floats PowerOfTwo(Floats exponent) {
  const Floats rounder = All(0x1.8p23f);  // Adding it leaves the nearest integer in the low bits.
  const Floats shifted = exponent + rounder;
  const Floats rest = exponent - (shifted - rounder);
  const Floats power =
      hn::MulAdd(rest, hn::MulAdd(rest, All(0.2384289f), All(0.7034480f)), All(1.0004431f));
  return hn::BitCast(kF, hn::BitCast(kI, power) + hn::ShiftLeft<23>(hn::BitCast(kI, shifted)));
}

// GELU is ReLU less |x| times the normal distribution's tail. The eighth power of this minimax
// cubic stands for the tail, and gives GELU to within 0.0002.
HWY_INLINE Floats Gelu(Floats x) {
  const Floats size = hn::Min(hn::Abs(x), All(4.5f));
  Floats tail = hn::MulAdd(size, All(0.00534881f), All(-0.04056011f));
  tail = hn::MulAdd(size, hn::MulAdd(size, tail, All(-0.08665374f)), All(0.91621275f));
  for (int i = 0; i < 3; ++i) tail *= tail;
  return hn::NegMulAdd(size, tail, hn::Max(x, All(0)));
}
constexpr float kLowestGelu = -0.171f;

HWY_INLINE Floats LoadSums(const int32_t* sums) { return hn::ConvertTo(kF, hn::LoadU(kI, sums)); }

// Stores `level(row)`, which is as LowByte() gives it, for each row of one vector of tokens.
template <class Level>
HWY_INLINE void StoreQuads(int rows, int columns, void* first, const Level& level) {
  auto* quads = static_cast<int32_t*>(first);
  for (int row = 0; row < rows; row += kQuad, quads += columns) {
    Ints quad = hn::And(level(row), hn::Set(kI, 0xff));
    quad = hn::Or(quad, hn::ShiftLeft<8>(level(row + 1)));
    quad = hn::Or(quad, hn::ShiftLeft<16>(level(row + 2)));
    hn::StoreU(hn::Or(quad, hn::ShiftLeft<24>(level(row + 3))), kI, quads);
  }
}

struct Moments {
  Floats low = All(3e38f);
  Floats high = All(-3e38f);
  Floats sum = All(0);
  Floats squares = All(0);

  // Taking two at once halves the chain of dependent instructions.
  HWY_INLINE void Take(Floats a, Floats b) {
    low = hn::Min(low, hn::Min(a, b));
    high = hn::Max(high, hn::Max(a, b));
    sum += a + b;
    squares += hn::MulAdd(a, a, b * b);
  }

  // Returns the mean and the inverse of the deviation.
  HWY_INLINE std::array<Floats, 2> Norm(int count) const {
    const Floats mean = sum / All(count);
    const Floats variance = hn::Max(squares / All(count) - mean * mean, All(0));
    return {mean, All(1) / hn::Sqrt(variance + All(1e-6f))};
  }
};

HWY_INLINE Moments MomentsOf(const Columns& values, int x) {
  Moments moments;
  for (int row = 0; row < values.rows(); row += 2)
    moments.Take(Load(&values.coeffRef(row, x)), Load(&values.coeffRef(row + 1, x)));
  return moments;
}

HWY_INLINE void Round(const Columns& values, int x, Floats low, Floats high, ByteColumns& out) {
  const Floats step = (high - low) / All(out.largest_level) + All(1e-20f);
  Store(low, &out.offsets[x]);
  Store(step, &out.steps[x]);
  const Floats inverse = All(1) / step;
  const float* first = values.data() + x;
  const int64_t columns = out.count;
  StoreQuads(values.rows(), columns, out.levels + kQuad * x,
             [=](int row) HWY_ATTR { return LowByte(Load(first + row * columns) - low, inverse); });
}

void RoundPlain(const Columns& values, ByteColumns& out) {
  for (int x = 0; x < out.count; x += kLanes) {
    const Moments moments = MomentsOf(values, x);
    Round(values, x, moments.low, moments.high, out);
  }
}

void RoundNormalised(const Columns& values, ByteColumns& out) {
  for (int x = 0; x < out.count; x += kLanes) {
    const Moments moments = MomentsOf(values, x);
    Round(values, x, moments.low, moments.high, out);
    const auto [mean, gain] = moments.Norm(values.rows());
    Store((moments.low - mean) * gain, &out.offsets[x]);
    Store(Load(&out.steps[x]) * gain, &out.steps[x]);
  }
}

void RoundActivated(const Columns& values, const PerToken& highest, ByteColumns& out) {
  for (int x = 0; x < out.count; x += kLanes)
    Round(values, x, All(kLowestGelu), Load(&highest[x]), out);
}

void RoundQueries(Columns queries, const ByteHead& keys, ByteColumns& out) {
  const int64_t columns = out.count;
  for (int row = 0; row < kHeadWidth; ++row) {
    float* values = queries.data() + row * columns;
    for (int x = 0; x < columns; x += kLanes)
      Store(Load(values + x) * All(keys.steps[row]), values + x);
  }
  RoundPlain(queries, out);
}

void Standardise(const Columns& values, Columns out) {
  for (int x = 0; x < values.cols(); x += kLanes) {
    const auto [mean, gain] = MomentsOf(values, x).Norm(values.rows());
    for (int row = 0; row < values.rows(); ++row)
      Store((Load(&values.coeffRef(row, x)) - mean) * gain, &out(row, x));
  }
}

// Calls `use` with each row's outputs for one vector of tokens, and their place. `panel` is passed
// by value, or the compiler would assume that every store may change it.
template <class Use>
HWY_INLINE void ForEachOutput(const Panel panel, int x, const Use& use) {
  const int64_t columns = panel.inputs.count;
  float* out = panel.out + x;
  if (panel.floats != nullptr) {
    for (int64_t row = 0; row < kPanelRows; ++row)
      use(Load(panel.floats + row * columns + x) + All(panel.bias[row]),
          out + row * panel.out_step);
    return;
  }
  const Floats offset = Load(&panel.inputs.offsets[x]);
  const Floats step = Load(&panel.inputs.steps[x]);
  HWY_UNROLL(2)
  for (int64_t row = 0; row < kPanelRows; ++row) {
    use(hn::MulAdd(LoadSums(panel.sums + row * columns + x), step * All(panel.scales[row]),
                   hn::MulAdd(offset, All(panel.weight_totals[row]), All(panel.bias[row]))),
        out + row * panel.out_step);
  }
}

void Keep(const Panel& panel) {
  for (int x = 0; x < panel.inputs.count; x += kLanes)
    ForEachOutput(panel, x, [](Floats value, float* out) HWY_ATTR { Store(value, out); });
}

void Add(const Panel& panel) {
  for (int x = 0; x < panel.inputs.count; x += kLanes)
    ForEachOutput(panel, x,
                  [](Floats value, float* out) HWY_ATTR { Store(Load(out) + value, out); });
}

void Activate(const Panel& panel, PerToken& highest) {
  for (int x = 0; x < panel.inputs.count; x += kLanes) {
    Floats high = Load(&highest[x]);
    ForEachOutput(panel, x, [&high](Floats value, float* out) HWY_ATTR {
      const Floats active = Gelu(value);
      high = hn::Max(high, active);
      Store(active, out);
    });
    Store(high, &highest[x]);
  }
}

// Sets the mean and the step of one channel of a head, and returns the inverse of the step.
HWY_INLINE float FitChannel(Columns& head, int channel, int used, ByteHead& out) {
  float* values = &head(channel, 0);
  const int columns = head.cols();
  // Padding repeats a token, so that it cannot widen the range.
  std::fill(values + used, values + columns, values[0]);
  Moments moments;
  for (int x = 0; x < columns; x += kLanes) moments.Take(Load(values + x), Load(values + x));
  const float mean = (hn::ReduceSum(kF, moments.sum) / 2 - (columns - used) * values[0]) / used;
  const Floats reaches = hn::Max(moments.high - All(mean), All(mean) - moments.low);
  out.means[channel] = mean;
  out.steps[channel] = hn::ReduceMax(kF, reaches) / 127 + 1e-20f;
  return 1 / out.steps[channel];
}

void RoundKeys(Columns head, int used, ByteHead& out, float* totals) {
  std::array<float, kHeadWidth> inverses{};
  for (int row = 0; row < kHeadWidth; ++row) inverses[row] = FitChannel(head, row, used, out);
  const int64_t columns = head.cols();
  for (int x = 0; x < columns; x += kLanes) {
    Ints total = hn::Zero(kI);
    const float* first = head.data() + x;
    StoreQuads(kHeadWidth, columns, out.bytes + kQuad * x, [&](int row) HWY_ATTR {
      const Ints byte =
          hn::NearestInt((Load(first + row * columns) - All(out.means[row])) * All(inverses[row]));
      total += byte;
      return hn::And(byte, hn::Set(kI, 0xff));
    });
    Store(hn::ConvertTo(kF, total), totals + x);
  }
}

void RoundValues(Columns head, int used, ByteHead& out) {
  constexpr hn::Rebind<int8_t, decltype(kF)> kSigned;
  const int64_t columns = head.cols();
  for (int row = 0; row < kHeadWidth; ++row) {
    const Floats inverse = All(FitChannel(head, row, used, out));
    const Floats mean = All(out.means[row]);
    const float* values = &head(row, 0);
    int8_t* bytes = out.bytes + row * columns;
    for (int x = 0; x < columns; x += kLanes) {
      hn::StoreU(hn::DemoteTo(kSigned, hn::NearestInt((Load(values + x) - mean) * inverse)),
                 kSigned, bytes + x);
    }
  }
}

void Softmax(const int32_t* sums, const float* key_totals, int keys, float* scratch,
             ByteColumns& queries) {
  const int64_t columns = queries.count;
  // The margin keeps the error of PowerOfTwo() from passing the largest level.
  const Floats largest = All(std::log2(queries.largest_level - 0.2f));
  for (int x = 0; x < columns; x += kLanes) {
    const Floats offset = Load(&queries.offsets[x]);
    const Floats step = Load(&queries.steps[x]);
    const auto score = [&](int64_t key) HWY_ATTR {
      const Floats value =
          hn::MulAdd(LoadSums(sums + key * columns + x), step, offset * All(key_totals[key]));
      Store(value, scratch + key * kLanes);
      return value;
    };
    Floats highest = score(keys - 1);
    for (int key = 0; key + 1 < keys; key += 2)
      highest = hn::Max(highest, hn::Max(score(key), score(key + 1)));
    for (int key = keys; key % kQuad != 0; ++key) Store(All(-3e38f), scratch + key * kLanes);

    Floats total = All(0);
    StoreQuads(keys, columns, queries.levels + kQuad * x, [&](int64_t key) HWY_ATTR {
      const Floats power =
          PowerOfTwo(hn::Max(Load(scratch + key * kLanes) - highest, All(-60)) + largest);
      total += power;
      return LowByte(power);
    });
    Store(All(1) / total, &queries.steps[x]);
  }
}

void Mixed(const int32_t* sums, const ByteHead& values, const ByteColumns& shares, float* out) {
  const int64_t columns = shares.count;
  for (int x = 0; x < columns; x += kLanes) {
    const Floats step = Load(&shares.steps[x]);
    for (int64_t row = 0; row < kHeadWidth; ++row) {
      Store(hn::MulAdd(LoadSums(sums + row * columns + x), step * All(values.steps[row]),
                       All(values.means[row])),
            out + row * columns + x);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void Quantise(const Columns& values, ByteColumns& out) { FATHOM_DISPATCH(RoundPlain, values, out); }
void Normalise(const Columns& values, Columns out) { FATHOM_DISPATCH(Standardise, values, out); }
void NormaliseAndQuantise(const Columns& values, ByteColumns& out) {
  FATHOM_DISPATCH(RoundNormalised, values, out);
}
void StorePanel(const Panel& panel) { FATHOM_DISPATCH(Keep, panel); }
void AddPanel(const Panel& panel) { FATHOM_DISPATCH(Add, panel); }
void ActivatePanel(const Panel& panel, PerToken& highest) {
  FATHOM_DISPATCH(Activate, panel, highest);
}
void QuantiseActivated(const Columns& values, const PerToken& highest, ByteColumns& out) {
  FATHOM_DISPATCH(RoundActivated, values, highest, out);
}
void QuantiseKeys(Columns head, int used, ByteHead& out, float* totals) {
  FATHOM_DISPATCH(RoundKeys, head, used, out, totals);
}
void QuantiseValues(Columns head, int used, ByteHead& out) {
  FATHOM_DISPATCH(RoundValues, head, used, out);
}
void QuantiseQueries(Columns queries, const ByteHead& keys, ByteColumns& out) {
  FATHOM_DISPATCH(RoundQueries, queries, keys, out);
}
void SoftmaxAndQuantise(const int32_t* sums, const float* key_totals, int keys, float* scratch,
                        ByteColumns& queries) {
  FATHOM_DISPATCH(Softmax, sums, key_totals, keys, scratch, queries);
}
void MixValues(const int32_t* sums, const ByteHead& values, const ByteColumns& shares, float* out) {
  FATHOM_DISPATCH(Mixed, sums, values, shares, out);
}

}  // namespace fathom
#endif
