// Decodes the backbone's tokens to log depth. This is the base (level-0) model that `accurate` adds
// to the stacked ensemble.
//
// With u = max(h, 0) at each token, a block computes
//
//   h += merge(max(near(u here and at four tokens around) + far(the mean of u), 0))
//
// and each block's dilation is twice that of the block before.
#pragma once

#include <array>

#include "engine/stages/backbone/backbone.h"
#include "engine/stages/stack/network.h"

namespace fathom {

inline constexpr int kDecoderWidth = 64;
inline constexpr int kDecoderBlocks = 3;
inline constexpr int kDecoderPositions = 4;
inline constexpr int kCellSide = 4;  // The output pixels along one side of a token.
inline constexpr int kCross = 5;     // A token and its four neighbours.

struct Decoder {
  static constexpr int kInput = 0;
  static constexpr int kPosition = 1;
  static constexpr int Near(int block) { return 2 + 3 * block; }
  static constexpr int Far(int block) { return 3 + 3 * block; }
  static constexpr int Merge(int block) { return 4 + 3 * block; }
  static constexpr int kOutput = 2 + 3 * kDecoderBlocks;

  // Holds the input of each layer except kInput, for backpropagation.
  using LayerInputs = std::array<Matrix, kOutput + 1>;

  std::array<Layer, kOutput + 1> layers;

  // Returns the size of a layer's weights: the height is its inputs, and the width its outputs.
  static cv::Size ShapeOf(int layer, int token_length);
  bool Accepts(int token_length) const;

  // `cells` has a row for each cell of `grid`. The result is kCellSide times the grid's size.
  cv::Mat1f Predict(const MatrixRef& cells, Grid grid, LayerInputs& activations) const;
};

// Returns `cell` and its four neighbours at the dilation of `block`, clamped to the grid.
std::array<int, kCross> CrossAt(Grid grid, int cell, int block);

// Returns the pixel of the depth map that output number `value` of `cell` fills.
inline cv::Point PixelOf(Grid grid, int cell, int value) {
  return grid.Cell(cell) * kCellSide + Grid{kCellSide, kCellSide}.Cell(value);
}

}  // namespace fathom
