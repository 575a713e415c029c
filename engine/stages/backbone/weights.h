// The weights of a DINOv2 vision transformer (Oquab et al., 2023), as a model stores them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/simd/matrix.h"
#include "engine/stages/backbone/dpt_weights.h"

namespace fathom {

inline constexpr int kHeadWidth = 64;  // Of one attention head.
inline constexpr int kMinWidth = 192;  // Retrieval keeps 128 principal components of a token.

using ByteMatrix = Eigen::Matrix<int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// output[i] = scales[i] * (weights.row(i) . input) + bias[i]
struct ByteLayer {
  ByteMatrix weights;
  RowVector scales;
  RowVector bias;
  // The weights before rounding, scales included, if int8 is too coarse for the layer. Attention is
  // in float too where the layer of its queries, keys and values is.
  Matrix floats;
};

// Indexes a block's linear layers. The parameters of its layer norms and layer scales are folded
// into them.
enum BlockLayer : uint8_t { kQueryKeyValue, kAttentionOutput, kMlpUp, kMlpDown, kBlockLayers };

using BlockWeights = std::array<ByteLayer, kBlockLayers>;

struct BackboneWeights {
  std::vector<char> source_sha256;    // The source checkpoint's SHA-256, in hexadecimal.
  std::vector<char> adapters_sha256;  // That of the merged adapters, or empty if there are none.
  // The indices of the blocks whose outputs are read. If it is empty, they are the last blocks.
  std::vector<int32_t> taps;

  Matrix embedding;       // The patch embedding, applied to a patch's BGR bytes in row-major order.
  RowVector class_token;  // The class token, with its position embedding added.
  // The position embeddings of a square grid, with the patch embedding's bias added.
  Matrix positions;
  std::vector<BlockWeights> blocks;
  DptWeights head;

  std::string_view source() const { return {source_sha256.data(), source_sha256.size()}; }
  std::string identity() const;
  int TappedBlock(int tap) const;
  int width() const { return embedding.cols(); }
  int patch_side() const { return std::lround(std::sqrt(embedding.rows() / 3)); }

  // Returns true if every size is what the forward pass assumes, and every float is finite.
  bool Consistent() const;
  bool HasConsistentEmbeddings() const;
};

// Returns true if `taps` are kTaps ascending indices of `blocks` blocks.
bool AreTaps(std::span<const int32_t> taps, int blocks);

// Returns kTaps evenly spaced blocks that end with the last, as DPT reads them.
std::vector<int32_t> EvenTaps(int blocks);

// Names a checkpoint together with its adapters, if it has any.
std::string BackboneIdentity(std::string_view source_sha256, std::string_view adapters_sha256);

}  // namespace fathom
