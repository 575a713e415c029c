#include "engine/stages/backbone/decoder.h"

#include <algorithm>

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
  Matrix crosses(grid.cells(), kCross * kDecoderWidth);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    for (int arm = 0; const int other : CrossAt(grid, cell, block)) {
      crosses.block<1, kDecoderWidth>(cell, kDecoderWidth * arm++) = cells.row(other);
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

cv::Size Decoder::ShapeOf(int layer, int token_length) {
  if (layer == kInput) return {kDecoderWidth, token_length};
  if (layer == kPosition) return {kDecoderWidth, kDecoderPositions};
  if (layer == kOutput) return {kCellSide * kCellSide, kDecoderWidth};
  const bool near = (layer - Near(0)) % (Near(1) - Near(0)) == 0;
  return {kDecoderWidth, near ? kCross * kDecoderWidth : kDecoderWidth};
}

bool Decoder::Accepts(int token_length) const {
  return std::ranges::all_of(layers, [&](const Layer& layer) {
    const cv::Size shape = ShapeOf(&layer - layers.data(), token_length);
    return layer.Accepts(shape.height) && layer.bias.size() == shape.width;
  });
}

cv::Mat1f Decoder::Predict(const MatrixRef& cells, Grid grid, LayerInputs& activations) const {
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
  const Matrix outputs = apply(kOutput, state.cwiseMax(0));
  cv::Mat1f log_depth(grid.size() * kCellSide);
  for (int cell = 0; cell < grid.cells(); ++cell) {
    for (int i = 0; i < outputs.cols(); ++i) log_depth(PixelOf(grid, cell, i)) = outputs(cell, i);
  }
  return log_depth;
}

}  // namespace fathom
