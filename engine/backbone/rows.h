// What a transformer does to each token between its matrix products. Widths are multiples of 64.
#pragma once

#include <cstdint>

#include "engine/backbone/product.h"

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

// Writes each run of 64 columns, which is one head's, as a matrix of its own. Those lie
// `head_step` values apart, in the type of `reals`.
void SplitHeads(const LayerSums& sums, Operands reals, int64_t head_step, void* out);

// out = 2^(score - the row's highest), in the type of `reals`, and 0 from the column `used` on.
// `totals` gets each row's sum.
void RaiseScores(float* scores, int count, int width, int used, Operands reals, void* out,
                 float* totals);

}  // namespace fathom
