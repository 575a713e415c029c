// Normalises descriptors and reduces their dimension for retrieval.
#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/describe/descriptors.h"
#include "engine/stages/describe/signature.h"

namespace fathom {

// Standardises one descriptor over the training set and keeps its principal components, partly
// whitened. The dot product of two unit-length projections is the correlation used by retrieval.
struct Projection {
  RowVector mean;
  Matrix basis;  // One row per descriptor element, and kComponents columns.
};

using Embedding = PerDescriptor<Projection>;

// Projects and quantises each descriptor. An empty descriptor has zero correlation with any other.
Signature Embed(const Embedding& embedding, const Description& description);

// Normalises each descriptor's block of kComponents values to unit length, and quantises to int8.
Signature Quantise(const RowVector& components);
RowVector Dequantise(const Signature& signature);

}  // namespace fathom
