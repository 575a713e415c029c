#include "engine/simd/matrix_product.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/matrix_product.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

// A tile of the result stays in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
constexpr int kTileRows = kProductRowStep;
constexpr int kTileVectors = kLanes == 16 ? 4 : 2;

template <int Rows, int Vectors, bool Partial>
void Tile(const ProductOperands& p, int64_t row, int64_t column) {
  const size_t left = p.columns - column;
  std::array<Floats, size_t{Rows} * Vectors> sums;
  sums.fill(hn::Zero(kF));
  const float* a = p.a + row * p.a_row_step;
  const float* b = p.b + column;
  for (int64_t k = 0; k < p.inner; ++k, a += p.a_column_step, b += p.b_row_step) {
    std::array<Floats, Vectors> loaded;
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      loaded[v] = Partial ? hn::LoadN(kF, b, left) : Load(b + v * kLanes);
    }
    HWY_UNROLL(6)
    for (int r = 0; r < Rows; ++r) {
      const Floats factor = All(a[r * p.a_row_step]);
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) {
        sums[r * Vectors + v] = hn::MulAdd(factor, loaded[v], sums[r * Vectors + v]);
      }
    }
  }
  HWY_UNROLL(24)
  for (int i = 0; i < Rows * Vectors; ++i) {
    float* out = p.out + (row + i / Vectors) * p.out_row_step + column + i % Vectors * kLanes;
    Partial ? hn::StoreN(sums[i], kF, out, left) : Store(sums[i], out);
  }
}

template <int Vectors, bool Partial = false>
void Panel(const ProductOperands& p, int64_t column) {
  int64_t row = 0;
  for (; row + kTileRows <= p.rows; row += kTileRows) {
    Tile<kTileRows, Vectors, Partial>(p, row, column);
  }
  // Doing some rows again is faster than doing the last few one by one.
  if (row > 0 && row + 1 < p.rows) {
    Tile<kTileRows, Vectors, Partial>(p, p.rows - kTileRows, column);
    return;
  }
  for (; row < p.rows; ++row) Tile<1, Vectors, Partial>(p, row, column);
}

void Product(const ProductOperands& p) {
  int64_t column = 0;
  // Three vectors twice are faster than four and then two.
  const bool thirds = kTileVectors == 4 && p.columns % (3 * kLanes) == 0 && p.columns < 8 * kLanes;
  for (; thirds && column < p.columns; column += 3 * kLanes) Panel<3>(p, column);
  for (; column + kTileVectors * kLanes <= p.columns; column += kTileVectors * kLanes) {
    Panel<kTileVectors>(p, column);
  }
  for (; column + 2 * kLanes <= p.columns; column += 2 * kLanes) Panel<2>(p, column);
  for (; column + kLanes <= p.columns; column += kLanes) Panel<1>(p, column);
  if (column < p.columns) Panel<1, true>(p, column);
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {

void MatrixProduct(const ProductOperands& operands) { FATHOM_DISPATCH(Product, operands); }

}  // namespace fathom
#endif
