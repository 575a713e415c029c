// A small convolutional network on a grid of tokens. It decodes the backbone's tokens to depth, and
// is the base (level-0) model that `accurate` adds to the stacked ensemble.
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

inline constexpr int kDecoderBlocks = 3;
inline constexpr int kDecoderPositions = 4;
inline constexpr int kCross = 5;  // A token and its four neighbours.
// A plain decoder, as in the change detector and in format 1, outputs this many pixels along one
// side of a token. Other decoders output a Matte.
inline constexpr int kCellSide = 4;

// Counts the values that a decoder reads, keeps and writes for each token.
struct DecoderShape {
  int inputs;
  int width;
  int outputs;

  // Returns the size of a layer's weights: the height is its inputs, and the width its outputs.
  cv::Size Of(int layer) const;
};

constexpr DecoderShape PlainDecoder(int inputs) { return {inputs, 64, kCellSide * kCellSide}; }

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

  bool empty() const { return width() == 0; }
  int width() const { return layers[kInput].bias.size(); }
  bool Has(DecoderShape shape) const;

  // Both `cells` and the result have a row for each cell of `grid`.
  Matrix Run(const MatrixRef& cells, Grid grid, LayerInputs& activations) const;
  Matrix Run(const MatrixRef& cells, Grid grid) const;
};

// Interpolates between the weights of two decoders. This is sound if `to` was fine-tuned from
// `from` (Wortsman et al., 2022).
Decoder Interpolate(const Decoder& from, const Decoder& to, float share);

// Returns `cell` and its four neighbours at the dilation of `block`, clamped to the grid.
std::array<int, kCross> CrossAt(Grid grid, int cell, int block);

// Lays each row of `outputs` out as its cell's square of pixels. The second function undoes that.
cv::Mat1f PixelShuffle(const MatrixRef& outputs, Grid grid);
Matrix PixelUnshuffle(const cv::Mat1f& plane, Grid grid);

}  // namespace fathom
