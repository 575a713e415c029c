// Descriptors, normalised and made small enough to search.
#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/describe/descriptors.h"
#include "engine/stages/describe/signature.h"

namespace fathom {

// Standardises one descriptor over the training set and keeps its principal components, partly
// whitened. The dot product of two unit results is the correlation that retrieval weighs.
struct Projection {
  RowVector mean;
  Matrix basis;  // The descriptor's length by kComponents.
};

using Embedding = PerDescriptor<Projection>;

// An empty descriptor correlates with nothing.
Signature Embed(const Embedding& embedding, const Description& description);

// Scales each descriptor's kComponents of `components` to unit length, and rounds to bytes.
Signature Quantise(const RowVector& components);
RowVector Dequantise(const Signature& signature);

}  // namespace fathom
