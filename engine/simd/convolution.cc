#include "engine/simd/convolution.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/convolution.cc"
#include <hwy/foreach_target.h>

#include "engine/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fathom::HWY_NAMESPACE {
namespace {

using Six = std::array<Floats, 6>;

HWY_INLINE Six LoadSix(const float* from, int64_t step) {
  return {Load(from),
          Load(from + step),
          Load(from + 2 * step),
          Load(from + 3 * step),
          Load(from + 4 * step),
          Load(from + 5 * step)};
}

// Multiplies by the paper's B transposed.
HWY_INLINE Six Forward(const Six& d) {
  const Floats even = hn::NegMulAdd(All(4), d[2], d[4]);
  const Floats odd = hn::NegMulAdd(All(4), d[1], d[3]);
  const Floats outer = d[4] - d[2];
  const Floats inner = d[3] - d[1];
  return {hn::MulAdd(All(4), d[0] - d[2], outer),
          even + odd,
          even - odd,
          hn::MulAdd(All(2), inner, outer),
          hn::NegMulAdd(All(2), inner, outer),
          hn::NegMulAdd(All(4), inner, d[5] - d[3])};
}

// Multiplies by the paper's A transposed.
HWY_INLINE std::array<Floats, 4> Backward(const Six& m) {
  const Floats near_sum = m[1] + m[2];
  const Floats near_gap = m[1] - m[2];
  const Floats far_sum = m[3] + m[4];
  const Floats far_gap = m[3] - m[4];
  return {m[0] + near_sum + far_sum, hn::MulAdd(All(2), far_gap, near_gap),
          hn::MulAdd(All(4), far_sum, near_sum), hn::MulAdd(All(8), far_gap, near_gap + m[5])};
}

void ToPoints(const float* pixels, int64_t line_step, int channels, float* points) {
  for (int c = 0; c < channels; c += kLanes) {
    std::array<Six, 6> lines;
    HWY_UNROLL(6)
    for (int y = 0; y < 6; ++y) lines[y] = Forward(LoadSix(pixels + y * line_step + c, channels));
    HWY_UNROLL(6)
    for (int x = 0; x < 6; ++x) {
      const Six column =
          Forward({lines[0][x], lines[1][x], lines[2][x], lines[3][x], lines[4][x], lines[5][x]});
      for (int y = 0; y < 6; ++y) Store(column[y], points + (6 * y + x) * channels + c);
    }
  }
}

void ToPixels(const float* points, const float* bias, int channels, int64_t line_step,
              float* pixels) {
  for (int c = 0; c < channels; c += kLanes) {
    std::array<std::array<Floats, 4>, 6> lines;
    HWY_UNROLL(6)
    for (int y = 0; y < 6; ++y)
      lines[y] = Backward(LoadSix(points + 6 * y * channels + c, channels));
    const Floats offset = Load(bias + c);
    HWY_UNROLL(4)
    for (int x = 0; x < 4; ++x) {
      const auto column =
          Backward({lines[0][x], lines[1][x], lines[2][x], lines[3][x], lines[4][x], lines[5][x]});
      for (int y = 0; y < 4; ++y)
        Store(column[y] + offset, pixels + y * line_step + x * channels + c);
    }
  }
}

}  // namespace
}  // namespace fathom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fathom {
namespace {

constexpr int kTile = 4;           // The output pixels along one side of a tile.
constexpr int kReach = kTile + 2;  // The input pixels along one side.
constexpr int kPoints = kReach * kReach;
constexpr int kTilesAtOnce = 24;  // So few tiles' points stay in the cache.

// This is the paper's G.
constexpr std::array<std::array<float, 3>, kReach> kFilterTransform = {{
    {1 / 4.0f, 0, 0},
    {-1 / 6.0f, -1 / 6.0f, -1 / 6.0f},
    {-1 / 6.0f, 1 / 6.0f, -1 / 6.0f},
    {1 / 24.0f, 1 / 12.0f, 1 / 6.0f},
    {1 / 24.0f, -1 / 12.0f, 1 / 6.0f},
    {0, 0, 1},
}};

void TransformInput(const float* pixels, int64_t line_step, int channels, float* points) {
  FATHOM_DISPATCH(ToPoints, pixels, line_step, channels, points);
}

void TransformOutput(const float* points, const RowVector& bias, int64_t line_step, float* pixels) {
  FATHOM_DISPATCH(ToPixels, points, bias.data(), bias.size(), line_step, pixels);
}

}  // namespace

Convolution::Convolution(const Matrix& weights, RowVector bias)
    : transformed_(weights.rows() / 9 * kPoints, weights.cols()), bias_(std::move(bias)) {
  Matrix shares(kPoints, 9);
  for (int point = 0; point < kPoints; ++point) {
    for (int i = 0; i < 9; ++i)
      shares(point, i) =
          kFilterTransform[point / kReach][i / 3] * kFilterTransform[point % kReach][i % 3];
  }
  const int64_t pairs = weights.size() / 9;
  MultiplyInto(shares, Eigen::Map<const Matrix>(weights.data(), 9, pairs),
               Eigen::Map<Matrix>(transformed_.data(), kPoints, pairs));
}

void Convolution::Run(cv::Size size, LineFunction read, LineFunction write) const {
  const int inputs = transformed_.rows() / kPoints;
  const int outputs = transformed_.cols();
  const int tiles = (size.width + kTile - 1) / kTile;
  Matrix in = Matrix::Zero(kReach, (tiles * kTile + 2) * inputs);
  Matrix out(kTile, tiles * kTile * outputs);
  Matrix points(kTilesAtOnce, kPoints * inputs);
  Matrix products(kTilesAtOnce, kPoints * outputs);
  const auto fill = [&](int row, int y) {
    if (y < size.height) {
      read(y, Line(&in(row, inputs), size.width, inputs));
    } else {
      in.row(row).setZero();
    }
  };

  fill(kReach - 1, 0);
  for (int top = 0; top < size.height; top += kTile) {
    in.topRows(2) = in.bottomRows(2);
    for (int row = 2; row < kReach; ++row) fill(row, top + row - 1);
    for (int first = 0; first < tiles; first += kTilesAtOnce) {
      const int count = std::min(kTilesAtOnce, tiles - first);
      for (int i = 0; i < count; ++i)
        TransformInput(&in(0, (first + i) * kTile * inputs), in.cols(), inputs, &points(i, 0));
      for (int point = 0; point < kPoints; ++point) {
        MultiplyInto(points.block(0, point * inputs, count, inputs),
                     transformed_.middleRows(point * inputs, inputs),
                     products.block(0, point * outputs, count, outputs));
      }
      for (int i = 0; i < count; ++i)
        TransformOutput(&products(i, 0), bias_, out.cols(), &out(0, (first + i) * kTile * outputs));
    }
    for (int row = 0; row < std::min(kTile, size.height - top); ++row)
      write(top + row, Line(&out(row, 0), size.width, outputs));
  }
}

}  // namespace fathom
#endif
