// Runs a transformer's blocks, in int8 but for the layers that keep their float weights.
#pragma once

#include <bitset>
#include <memory>
#include <span>

#include <absl/functional/function_ref.h>

#include "engine/stages/backbone/int8_matmul.h"
#include "engine/stages/backbone/weights.h"

namespace fathom {

struct BlockOptions {
  int largest_byte = LargestByte();  // Activations are quantised to levels from 0 to this.
  // A layer runs in float if it has float weights and its bit is set.
  std::bitset<kBlockLayers> floats = (1 << kBlockLayers) - 1;
};

// Threads may share a BlockRunner.
class BlockRunner {
 public:
  // Packs `blocks` for the kernels. They must outlive the runner.
  explicit BlockRunner(std::span<const BlockWeights> blocks);
  ~BlockRunner();

  // Returns the number of rows that Run() needs for `used` tokens.
  static int PaddedRows(int used);

  // Takes `tokens` through every block, and calls `after` with the index of each when it is done.
  // The rows after the first `used` are padding.
  void Run(Matrix& tokens, int used, absl::FunctionRef<void(int block)> after,
           const BlockOptions& options = {}) const;

 private:
  class Kernels;

  const std::unique_ptr<Kernels> kernels_;
};

// Applies a layer norm without gain or offset to each row. `out` may alias `rows`.
void NormaliseRows(const MatrixRef& rows, Eigen::Ref<Matrix> out);

}  // namespace fathom
