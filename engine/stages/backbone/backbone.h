// Runs the pretrained vision transformer, with its layers in int8.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/grids.h"
#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kTaps = 4;  // The outputs of this many blocks are read.

// These bound the number of tokens that may be asked for. With fewer, the decoded depth of a long,
// thin image would be narrower than the 16 floats that the vector kernels need.
inline constexpr int kMinTokens = 80;
inline constexpr int kMaxTokens = 4096;

// Holds the tapped blocks' outputs for one image, each normalised to zero mean and unit variance.
struct Tokens {
  Grid grid;
  Matrix cells;     // Each cell of `grid` has a row, with its kTaps taps side by side.
  RowVector whole;  // The class token's kTaps taps, side by side.
};

// Returns the finest grid of the image's shape that has at most `max_tokens` cells.
Grid TokenGrid(cv::Size image_size, int max_tokens);

struct BackboneWeights;

// The checkpoint decides the width, the depth and the patch size, and each call decides the grid.
// A Backbone is immutable, and threads may share it.
class Backbone {
 public:
  // `weights` must be Consistent().
  explicit Backbone(BackboneWeights weights);
  ~Backbone();

  int width() const;
  int patch_side() const;           // Returns the pixels along one side of a token's patch.
  std::string_view source() const;  // Returns the checkpoint's SHA-256, in hexadecimal.
  // Names the checkpoint and the adapters merged into it. Without adapters, this equals source().
  std::string identity() const;
  const BackboneWeights& weights() const;

  // `image` is BGR of any size, and is resized to one patch for each cell of `grid`.
  Tokens Run(const cv::Mat3b& image, Grid grid) const;

  // Returns true if the checkpoint came with a depth head, as Depth Anything does.
  bool has_head() const;
  // Runs that head on the result of Run(). Returns inverse depth, finite and not negative, with
  // patch_side() pixels along a token. A relative head's scale and shift are unknown.
  cv::Mat1f InverseDepth(const Tokens& tokens) const;

 private:
  class Kernels;

  const std::unique_ptr<Kernels> kernels_;
};

}  // namespace fathom
