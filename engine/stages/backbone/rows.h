// What a transformer does to each token between its matrix products. Widths are multiples of 64.
#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/backbone/weights.h"

namespace fathom {

// Tokens as bytes, for a product: value = offsets[row] + steps[row] * byte.
struct ByteRows {
  int count;
  int largest_byte;
  uint8_t* bytes;
  float* offsets;
  float* steps;
};

// The product of ByteRows with a layer's byte weights, and what turns it back into real numbers.
struct LayerSums {
  ByteRows inputs;
  int width;
  const int32_t* sums;
  const float* scales;
  const float* weight_totals;  // For each output, scaled.
  const float* bias;
};

void RoundRows(const float* rows, int width, const ByteRows& out);

// The same after a layer norm without gain or offset.
void NormaliseAndRoundRows(const float* rows, int width, const ByteRows& out);

// GELU, rounded for the next layer. `out` may be `sums.inputs`; `spare` holds one row.
void ActivateAndRoundRows(const LayerSums& sums, float* spare, const ByteRows& out);

void AddRows(const LayerSums& sums, float* rows);

// Writes each head's kHeadWidth columns as a matrix of their own. Those lie `head_step` values
// apart.
void SplitHeads(const LayerSums& sums, int64_t head_step, float* out);

// One head's keys or values as signed bytes: value = means[column] + steps[column] * byte.
struct ByteColumns {
  int8_t* bytes;
  std::array<float, kHeadWidth> means;
  std::array<float, kHeadWidth> steps;
};

void RoundColumns(const float* head, int rows, ByteColumns& out);

// The sum of each row's bytes.
void TotalRows(const int8_t* bytes, int rows, int width, float* totals);

// Of each row, 2^score over the sum of them all. It is rounded with no offset, so what rounds to 0
// is lost from the row's sum of 1. The scores' scales are not read. `out` may be `scores.inputs`.
void SoftmaxAndRoundRows(const LayerSums& scores, float* spare, const ByteRows& out);

// The product of those shares with `values`. What the shares lost counts as the values' mean.
void MixValues(const ByteRows& shares, const int32_t* sums, const ByteColumns& values, float* out,
               int out_step);

}  // namespace fathom
