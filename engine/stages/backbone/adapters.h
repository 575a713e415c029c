// Reads low-rank adapters (Hu et al., 2021), which tune a checkpoint without holding a copy of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/tensors/safetensors.h"

namespace fathom {

// Throws an exception that names the adapters if they are damaged or do not fit the checkpoint.
// `bytes` is a safetensors file, and must outlive the reader.
class AdapterFile {
 public:
  AdapterFile(std::string_view bytes, int blocks);

  // Returns the blocks whose outputs the adapters were trained for, or nothing if they name none.
  const std::vector<int32_t>& taps() const { return taps_; }

  // Adds `layer`.up times `layer`.down to `weights`, which has a row for each output. A layer that
  // has neither factor is left as it is.
  void MergeInto(const std::string& layer, Matrix& weights) const;

 private:
  Safetensors file_;
  std::vector<int32_t> taps_;
};

}  // namespace fathom
