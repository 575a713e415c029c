// The per-token operations between a transformer's matrix multiplications. Widths must be multiples
// of 64.
#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/backbone/weights.h"

namespace fathom {

// Holds tokens quantised to uint8 per row: value = offsets[row] + steps[row] * byte.
struct ByteRows {
  int count;
  int largest_byte;
  uint8_t* bytes;
  float* offsets;
  float* steps;
};

// Holds the int32 product of ByteRows and a layer's int8 weights, with the terms to dequantise it.
struct LayerSums {
  ByteRows inputs;
  int width;
  const int32_t* sums;
  const float* scales;
  const float* weight_totals;  // The sum of each output's weights, times its scale.
  const float* bias;
  const float* floats = nullptr;  // If set, this is a float layer's product, and replaces `sums`.
};

void QuantiseRows(const float* rows, int width, const ByteRows& out);

// Quantises like QuantiseRows, after a layer norm without gain or offset.
void NormaliseAndQuantiseRows(const float* rows, int width, const ByteRows& out);

// Applies GELU and quantises for the next layer. `out` may alias `sums.inputs`. `scratch` is
// scratch space for one row.
void ActivateAndQuantiseRows(const LayerSums& sums, float* scratch, const ByteRows& out);

// Applies GELU, for a next layer that is in float.
void ActivateRows(const LayerSums& sums, float* out);

void AddRows(const LayerSums& sums, float* rows);

// Writes each head's kHeadWidth columns as a separate matrix. The matrices start `head_step` values
// apart.
void SplitHeads(const LayerSums& sums, int64_t head_step, float* out);

// Holds one head's keys or values as int8: value = means[column] + steps[column] * byte.
struct ByteColumns {
  int8_t* bytes;
  std::array<float, kHeadWidth> means;
  std::array<float, kHeadWidth> steps;
};

void QuantiseColumns(const float* head, int rows, ByteColumns& out);

// Writes the sum of each row's bytes to `totals`.
void TotalRows(const int8_t* bytes, int rows, int width, float* totals);

// Computes the base-2 softmax of each row and quantises it with no offset, so weights that round to
// 0 are missing from the row's sum of 1. `scores.scales` is not read. `out` may alias
// `scores.inputs`.
void SoftmaxAndQuantiseRows(const LayerSums& scores, float* scratch, const ByteRows& out);

// Dequantises `sums`, the product of the attention weights `shares` and `values`. Weight that was
// lost to rounding is given to the mean of the values.
void MixValues(const ByteRows& shares, const int32_t* sums, const ByteColumns& values, float* out,
               int out_step);

}  // namespace fathom
