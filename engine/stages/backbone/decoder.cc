#include "engine/stages/backbone/decoder.h"

#include <algorithm>
#include <cmath>

namespace fathom {
namespace {

Matrix DecoderPositions(Grid grid) {
  Matrix positions(grid.cells(), kDecoderPositions);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    const float x = (2.0f * grid.Cell(cell).x + 1) / grid.width - 1;
    const float y = (2.0f * grid.Cell(cell).y + 1) / grid.height - 1;
    positions.row(cell) << y, x, std::abs(x), y * y;
  }
  return positions;
}

Matrix Crosses(const Matrix& cells, Grid grid, int block) {
  const int width = cells.cols();
  Matrix crosses(grid.cells(), kCross * width);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    for (int arm = 0; const int other : CrossAt(grid, cell, block)) {
      crosses.row(cell).segment(width * arm++, width) = cells.row(other);
    }
  }
  return crosses;
}

}  // namespace

std::array<int, kCross> CrossAt(Grid grid, int cell, int block) {
  const int reach = 1 << block;
  const auto [x, y] = grid.Cell(cell);
  return {cell, cell - std::min(reach, x), cell + std::min(reach, grid.width - 1 - x),
          cell - grid.width * std::min(reach, y),
          cell + grid.width * std::min(reach, grid.height - 1 - y)};
}

cv::Size DecoderShape::Of(int layer) const {
  if (layer == Decoder::kInput) return {width, inputs};
  if (layer == Decoder::kPosition) return {width, kDecoderPositions};
  if (layer == Decoder::kOutput) return {outputs, width};
  const bool near = (layer - Decoder::Near(0)) % (Decoder::Near(1) - Decoder::Near(0)) == 0;
  return {width, near ? kCross * width : width};
}

bool Decoder::Has(DecoderShape shape) const {
  return std::ranges::all_of(layers, [&](const Layer& layer) {
    const cv::Size size = shape.Of(&layer - layers.data());
    return layer.Accepts(size.height) && layer.bias.size() == size.width;
  });
}

Matrix Decoder::Run(const MatrixRef& cells, Grid grid, LayerInputs& activations) const {
  const auto apply = [&](int layer, Matrix inputs) {
    return layers[layer].Apply(activations[layer] = std::move(inputs), /*rectify=*/false);
  };
  Matrix state = layers[kInput].Apply(cells, /*rectify=*/false);
  state += apply(kPosition, DecoderPositions(grid));
  const RowVector shares = RowVector::Constant(grid.cells(), 1.0f / grid.cells());
  for (int block = 0; block < kDecoderBlocks; ++block) {
    const Matrix active = state.cwiseMax(0);
    const RowVector far = apply(Far(block), Multiply(shares, active));
    Matrix mixed = apply(Near(block), Crosses(active, grid, block));
    for (auto row : mixed.rowwise()) row = (row + far).cwiseMax(0);
    state += apply(Merge(block), std::move(mixed));
  }
  return apply(kOutput, state.cwiseMax(0));
}

Matrix Decoder::Run(const MatrixRef& cells, Grid grid) const {
  LayerInputs unused;
  return Run(cells, grid, unused);
}

Decoder Interpolate(const Decoder& from, const Decoder& to, float share) {
  Decoder between;
  std::ranges::transform(
      from.layers, to.layers, between.layers.begin(), [&](const Layer& a, const Layer& b) -> Layer {
        return {(1 - share) * a.weights + share * b.weights, (1 - share) * a.bias + share * b.bias};
      });
  return between;
}

cv::Mat1f PixelShuffle(const MatrixRef& outputs, Grid grid) {
  const int side = std::lround(std::sqrt(outputs.cols()));
  cv::Mat1f plane(grid.size() * side);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    const cv::Point corner = grid.Cell(cell) * side;
    for (int y = 0; y < side; ++y)
      std::copy_n(outputs.row(cell).data() + y * side, side, &plane(corner.y + y, corner.x));
  }
  return plane;
}

Matrix PixelUnshuffle(const cv::Mat1f& plane, Grid grid) {
  const int side = plane.cols / grid.width;
  Matrix outputs(grid.cells(), side * side);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    const cv::Point corner = grid.Cell(cell) * side;
    for (int y = 0; y < side; ++y)
      std::copy_n(&plane(corner.y + y, corner.x), side, &outputs(cell, y * side));
  }
  return outputs;
}

}  // namespace fathom
