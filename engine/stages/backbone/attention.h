// Runs one head of attention. Its queries, keys and values have a column for each token.
#pragma once

#include "engine/simd/aligned.h"
#include "engine/stages/backbone/columns.h"

namespace fathom {

class ByteAttention {
 public:
  // The columns after the first `used` are padding, and are overwritten.
  ByteAttention(Columns keys, Columns values, int used, int largest_level);

  // Replaces one chunk's queries with their results.
  void Attend(Columns queries);

 private:
  const int used_;
  const int columns_;
  const Aligned<int8_t> head_bytes_{2 * kHeadWidth * columns_};
  const Aligned<float> key_totals_{columns_};
  ByteHead keys_{head_bytes_.At()};
  ByteHead values_{head_bytes_.At(kHeadWidth * columns_)};

  const int scratch_size_ = kChunkTokens * std::max(columns_, kHeadWidth);
  const Aligned<uint8_t> levels_{scratch_size_};
  const Aligned<int32_t> sums_{scratch_size_};
  const Aligned<float> scores_{scratch_size_};
  ByteColumns inputs_;
};

// Replaces the queries with their results.
void AttendInFloat(const MatrixRef& keys, const MatrixRef& values, Columns queries);

}  // namespace fathom
