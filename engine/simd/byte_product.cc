#include "engine/simd/byte_product.h"

#include <array>
#include <cstring>

#include "engine/simd/limit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/byte_product.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

constexpr hn::Repartition<uint8_t, decltype(kI)> kLevels;
constexpr hn::Repartition<int8_t, decltype(kI)> kWeights;
using Levels = hn::Vec<decltype(kLevels)>;
using Weights = hn::Vec<decltype(kWeights)>;

// Highway's targets leave out two kinds of CPU that have VNNI: those without AVX-512, and those
// with its first version alone. So the instruction is looked for, and written, here.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
bool HasDotProduct() {
  // The AVX2 target runs on a CPU with AVX-512 only to stand in for an older one.
  return HWY_TARGET == HWY_AVX2 ? __builtin_cpu_supports("avxvnni") &&
                                      !__builtin_cpu_supports("avx512f") && !IsLimitedToAvx2()
                                : __builtin_cpu_supports("avx512vnni");
}

HWY_INLINE Ints AddDotProduct(Levels levels, Weights weights, Ints sum) {
#if HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(levels.raw), "x"(weights.raw));
#else
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(levels.raw), "v"(weights.raw));
#endif
  return sum;
}
#else
bool HasDotProduct() { return true; }

HWY_INLINE Ints AddDotProduct(Levels levels, Weights weights, Ints sum) {
  return hn::SumOfMulQuadAccumulate(kI, levels, weights, sum);
}
#endif

HWY_INLINE Ints AddPairs(Levels levels, Weights weights, Ints sum) {
  constexpr hn::Repartition<int16_t, decltype(kI)> kPairs;
  const auto pairs = hn::SatWidenMulPairwiseAdd(kPairs, levels, weights);
  return sum + hn::WidenMulPairwiseAdd(kI, pairs, hn::Set(kPairs, 1));
}

// A tile of the sums stays in registers: up to 24 of AVX-512's 32, or 8 of AVX2's 16.
constexpr int kTileRows = kLanes == 16 ? 8 : 4;
constexpr int kTileVectors = kLanes == 16 ? 3 : 2;

template <bool Dot, int Vectors>
HWY_NOINLINE void Tile(const ByteOperands& p, int row, int column) {
  std::array<Ints, size_t{kTileRows} * Vectors> sums;
  HWY_UNROLL(24)
  for (Ints& sum : sums) sum = hn::Zero(kI);
  const int8_t* weights = p.weights + row * p.row_step;
  const uint8_t* levels = p.levels + kQuad * column;
  // The weights do not fit the cache, so those of a later tile are fetched meanwhile.
  const int8_t* later = weights + 2 * kTileRows * p.row_step;
  const int8_t* const end = later + p.quads * kQuad * kTileRows;
  do {
    __builtin_prefetch(later, /*rw=*/0, /*locality=*/2);
    std::array<Levels, Vectors> loaded;
    HWY_UNROLL(3)
    for (int v = 0; v < Vectors; ++v) loaded[v] = hn::LoadU(kLevels, levels + v * kQuad * kLanes);
    HWY_UNROLL(8)
    for (int r = 0; r < kTileRows; ++r) {
      int32_t quad = 0;
      std::memcpy(&quad, weights + r * p.row_step, kQuad);
      const Weights broadcast = hn::BitCast(kWeights, hn::Set(kI, quad));
      HWY_UNROLL(3)
      for (int v = 0; v < Vectors; ++v) {
        Ints& sum = sums[r * Vectors + v];
        sum = Dot ? AddDotProduct(loaded[v], broadcast, sum) : AddPairs(loaded[v], broadcast, sum);
      }
    }
    weights += p.quad_step;
    levels += kQuad * p.columns;
    later += kQuad * kTileRows;
  } while (later != end);
  const int64_t step = p.columns;
  int32_t* out = p.sums + row * step + column;
  HWY_UNROLL(24)
  for (int i = 0; i < kTileRows * Vectors; ++i)
    hn::StoreU(sums[i], kI, out + i / Vectors * step + i % Vectors * kLanes);
}

template <bool Dot>
void Tiles(const ByteOperands& p) {
  for (int row = 0; row < p.rows; row += kTileRows) {
    int column = 0;
    for (; column + kTileVectors * kLanes <= p.columns; column += kTileVectors * kLanes)
      Tile<Dot, kTileVectors>(p, row, column);
    if (column + kLanes < p.columns) Tile<Dot, 2>(p, row, column);
    if (column + kLanes == p.columns) Tile<Dot, 1>(p, row, column);
  }
}

void Product(const ByteOperands& p) { HasDotProduct() ? Tiles<true>(p) : Tiles<false>(p); }

int Largest() { return HasDotProduct() ? 255 : 127; }

int32_t Sum(const int8_t* weights, int count) {
  Ints sum = hn::Zero(kI);
  for (int i = 0; i < count; i += kQuad * kLanes)
    sum = AddPairs(hn::Set(kLevels, 1), hn::LoadU(kWeights, weights + i), sum);
  return hn::ReduceSum(kI, sum);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

int LargestLevel() { FATHOM_DISPATCH(Largest); }
void ByteProduct(const ByteOperands& operands) { FATHOM_DISPATCH(Product, operands); }
int32_t SumOfBytes(const int8_t* weights, int count) { FATHOM_DISPATCH(Sum, weights, count); }

}  // namespace fathom
#endif
