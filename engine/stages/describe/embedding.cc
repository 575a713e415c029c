#include "engine/stages/describe/embedding.h"

#include <algorithm>

namespace fathom {
namespace {

using Bytes = Eigen::Matrix<int8_t, 1, kComponents>;

}  // namespace

Signature Embed(const Embedding& embedding, const Description& description) {
  RowVector components = RowVector::Zero(kDescriptorCount * kComponents);
  for (int i = 0; i < kDescriptorCount; ++i) {
    if (description[i].size() == 0) continue;
    const RowVector centred = description[i] - embedding[i].mean;
    components.segment<kComponents>(i * kComponents) = Multiply(centred, embedding[i].basis);
  }
  return Quantise(components);
}

Signature Quantise(const RowVector& components) {
  Signature signature{};
  for (int i = 0; i < kDescriptorCount; ++i) {
    const auto part = components.segment<kComponents>(i * kComponents);
    const float largest = std::max(part.cwiseAbs().maxCoeff(), 1e-20f);
    Eigen::Map<Bytes> bytes(signature.components[i].data());
    bytes = (part * (127 / largest)).array().round().cast<int8_t>();
    signature.unit[i] = 1 / std::max(bytes.cast<float>().norm(), 1.0f);
  }
  return signature;
}

RowVector Dequantise(const Signature& signature) {
  RowVector components(kDescriptorCount * kComponents);
  for (int i = 0; i < kDescriptorCount; ++i) {
    components.segment<kComponents>(i * kComponents) =
        Eigen::Map<const Bytes>(signature.components[i].data()).cast<float>() * signature.unit[i];
  }
  return components;
}

}  // namespace fathom
