#include "engine/stages/backbone/attention.h"

#include <numbers>

#include "engine/simd/byte_product.h"

namespace fathom {

ByteAttention::ByteAttention(Columns keys, Columns values, int used, int largest_level)
    : used_(used), columns_(keys.cols()), inputs_{0, largest_level, levels_.At()} {
  QuantiseKeys(keys, used, keys_, key_totals_.At());
  QuantiseValues(values, used, values_);
}

// The keys' mean adds a constant to all of a query's scores, so the softmax cancels it.
void ByteAttention::Attend(Columns queries) {
  inputs_.count = queries.cols();
  QuantiseQueries(queries, keys_, inputs_);
  ByteProduct({keys_.bytes, kQuad, int64_t{kQuad} * columns_, RoundUp(used_, kByteRowStep),
               kHeadWidth / kQuad, inputs_.levels, inputs_.count, sums_.At()});
  SoftmaxAndQuantise(sums_.At(), key_totals_.At(), used_, scores_.At(), inputs_);
  ByteProduct({values_.bytes, columns_, kQuad, kHeadWidth, RoundUp(used_, kQuad) / kQuad,
               inputs_.levels, inputs_.count, sums_.At()});
  MixValues(sums_.At(), values_, inputs_, queries.data());
}

void AttendInFloat(const MatrixRef& keys, const MatrixRef& values, Columns queries) {
  constexpr float kLeastExponent = -60;  // Smaller powers would make slow, subnormal products.
  Matrix shares = Multiply(keys.transpose(), queries);
  const RowVector highest = shares.colwise().maxCoeff();
  RowVector total = RowVector::Zero(shares.cols());
  for (auto key : shares.rowwise()) {
    key = ((key - highest).array().max(kLeastExponent) * std::numbers::ln2_v<float>).exp();
    total += key;
  }
  shares.array().rowwise() /= total.array();
  MultiplyInto(values, shares, queries);
}

}  // namespace fathom
