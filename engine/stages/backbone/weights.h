// The weights of a DINOv2 vision transformer (Oquab et al., 2023), as a model stores them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kHeadWidth = 64;  // Of one attention head.

using ByteMatrix = Eigen::Matrix<int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// output[i] = scales[i] * (weights.row(i) . input) + bias[i]
struct ByteLayer {
  ByteMatrix weights;
  RowVector scales;
  RowVector bias;
};

// A block's layers. The gains and offsets of its layer norms and layer scales are folded in.
enum BlockLayer : uint8_t { kQueryKeyValue, kMerge, kExpand, kContract, kBlockLayers };

struct BackboneWeights {
  std::vector<char> source_sha256;  // Of the file that they came from, in hexadecimal.

  Matrix embedding;       // From a token's BGR bytes, in reading order.
  RowVector class_token;  // With its position added.
  Matrix positions;       // For each cell of a square grid, with the embedding's bias added.
  std::vector<std::array<ByteLayer, kBlockLayers>> blocks;

  std::string_view source() const { return {source_sha256.data(), source_sha256.size()}; }
  int width() const { return embedding.cols(); }
  int patch_side() const { return std::lround(std::sqrt(embedding.rows() / 3)); }

  // Whether every size is as the forward pass assumes.
  bool Consistent() const;
};

// From the model.safetensors of a Dinov2Model, as Hugging Face's transformers saves it.
absl::StatusOr<BackboneWeights> ConvertDinov2(std::string_view safetensors);

}  // namespace fathom
