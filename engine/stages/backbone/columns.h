// The operations between a transformer's matrix multiplications. Each token is a column, and so has
// a vector lane to itself. The number of columns must be a multiple of kByteColumnStep.
#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/backbone/weights.h"

namespace fathom {

// At most this many tokens go through the layers together, so that their activations stay in the
// cache.
inline constexpr int kChunkTokens = 48;

// A layer's outputs are made this many at a time, and are used while they are in the nearest cache.
inline constexpr int kPanelRows = kHeadWidth;

using Columns = Eigen::Map<Matrix>;
using PerToken = std::array<float, kChunkTokens>;

// Holds tokens quantised to uint8: value = offsets[token] + steps[token] * level. The levels are
// laid out for ByteProduct().
struct ByteColumns {
  int count;
  int largest_level;
  uint8_t* levels;
  alignas(64) PerToken offsets;
  alignas(64) PerToken steps;
};

// Holds kPanelRows of a layer's products, with the terms that turn them into its outputs.
struct Panel {
  const ByteColumns& inputs;
  const int32_t* sums;
  const float* scales;
  const float* weight_totals;  // The sum of each output's weights, times its scale.
  const float* bias;
  float* out;
  int64_t out_step;               // The rows of `out` start this many floats apart.
  const float* floats = nullptr;  // If set, this is a float layer's product, and replaces `sums`.
};

void Quantise(const Columns& values, ByteColumns& out);

// Applies a layer norm without gain or offset.
void Normalise(const Columns& values, Columns out);
void NormaliseAndQuantise(const Columns& values, ByteColumns& out);

// These write the panel's outputs to its `out`, or add them to it.
void StorePanel(const Panel& panel);
void AddPanel(const Panel& panel);

// Applies GELU, and raises `highest` to each token's largest result.
void ActivatePanel(const Panel& panel, PerToken& highest);
void QuantiseActivated(const Columns& values, const PerToken& highest, ByteColumns& out);

// Holds one head's keys or values as int8: value = means[channel] + steps[channel] * byte.
struct ByteHead {
  int8_t* bytes;
  std::array<float, kHeadWidth> means;
  std::array<float, kHeadWidth> steps;
};

// Keys are laid out in quads, as levels are. `totals` gets the sum of each key's bytes. The columns
// of `head` after the first `used` are padding, and are overwritten.
void QuantiseKeys(Columns head, int used, ByteHead& out, float* totals);
// Values are laid out with a row for each channel.
void QuantiseValues(Columns head, int used, ByteHead& out);

// Takes the keys' steps into `queries`, and quantises those.
void QuantiseQueries(Columns queries, const ByteHead& keys, ByteColumns& out);

// Computes the base-2 softmax over the first `keys` rows of `sums`, the product of keys and
// `queries`. The result replaces the queries, with no offset, so weights that round to 0 are
// missing from the sum of 1. `scratch` has room for the rows, rounded up to whole quads.
void SoftmaxAndQuantise(const int32_t* sums, const float* key_totals, int keys, float* scratch,
                        ByteColumns& queries);

// Dequantises `sums`, the product of `values` and the attention weights `shares`. Weight that was
// lost to rounding is given to the mean of the values.
void MixValues(const int32_t* sums, const ByteHead& values, const ByteColumns& shares, float* out);

}  // namespace fathom
