// Runs a transformer's blocks, in int8 but for the layers that keep their float weights.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/simd/byte_product.h"
#include "engine/stages/backbone/columns.h"

namespace fathom {

struct BlockOptions {
  int largest_level = LargestLevel();  // Activations are quantised to levels from 0 to this.
  // A layer runs in float if it has float weights and its bit is set.
  std::bitset<kBlockLayers> floats = (1 << kBlockLayers) - 1;
};

// Shows the state of some adjacent tokens after a block.
struct BlockOutput {
  int block;
  int first_token;
  int tokens;  // Any further columns of `state` are padding.
  const Columns& state;

  // These write a row of `out` for each token, from row `first_token` on.
  void CopyInto(Eigen::Ref<Matrix> out) const;
  void NormaliseInto(Eigen::Ref<Matrix> out) const;
};

// Threads may share a BlockRunner.
class BlockRunner {
 public:
  // `blocks` must outlive the runner.
  explicit BlockRunner(std::span<const BlockWeights> blocks);

  // Takes `tokens`, one to a row, through every block. It spreads over idle cores with the same
  // result, so several threads may be in `after` at once.
  void Run(const Matrix& tokens, absl::FunctionRef<void(const BlockOutput&)> after,
           const BlockOptions& options = {}) const;

 private:
  class Pass;

  std::span<const BlockWeights> blocks_;
  std::vector<std::array<RowVector, kBlockLayers>> weight_totals_;  // Panel describes them.
};

}  // namespace fathom
