// Multiplies int8 weights by uint8 activations, into int32.
//
// Each token has a vector lane, and the weights are broadcast. So weights are read as they are
// stored, and a first request waits for no packing or code generation, as it would with oneDNN.
#pragma once

#include <cstdint>

namespace fathom {

inline constexpr int kQuad = 4;             // One instruction sums this many products in each lane.
inline constexpr int kByteRowStep = 8;      // The number of rows must be a multiple of this.
inline constexpr int kByteColumnStep = 16;  // So must the number of columns.

// Returns the largest activation allowed. Without a dot-product instruction (VNNI), x86 adds pairs
// of products in 16 bits, which 255 would overflow.
int LargestLevel();

// Describes sums = weights * levels. The inner dimension is taken in quads of adjacent bytes.
struct ByteOperands {
  const int8_t* weights;
  int64_t row_step;   // This many bytes lie between two rows of `weights`.
  int64_t quad_step;  // This many bytes lie between two quads of a row.
  int rows;
  int quads;
  const uint8_t* levels;  // This holds the first quad of each column, then the second, and so on.
  int columns;
  int32_t* sums;  // This is row-major and contiguous.
};

void ByteProduct(const ByteOperands& operands);

// Returns the sum of `count` weights. `count` must be a multiple of 64.
int32_t SumOfBytes(const int8_t* weights, int count);

}  // namespace fathom
