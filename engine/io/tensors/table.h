// Parses the header of a safetensors file into a table of its tensors. The parser is our own
// because the format's official library exists only for Rust and Python.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/io/tensors/byte_source.h"
#include "engine/io/tensors/tensor.h"

namespace fathom {

struct StoredTensor {
  std::string type;  // If the file gives no type, this is empty, and any type is accepted.
  uint64_t rows;     // The length of the first axis, or 1 for a scalar.
  uint64_t bytes;
  uint64_t offset;  // The offset is in bytes from the start of the file.
  Strides strides;
};

// Every tensor lies within the file, and together they are no larger than it.
using TensorTable = std::map<std::string, StoredTensor, std::less<>>;

// Reads the header of the safetensors file that begins at `start`. A damaged one is DATA_LOSS.
absl::StatusOr<TensorTable> ReadSafetensorsTable(ByteSource& file, uint64_t start = 0);

}  // namespace fathom
