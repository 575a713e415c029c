// Reads F32, F16 and BF16 tensors, as floats, from the bytes of a .safetensors file. The parser is
// our own because the format's official library exists only for Rust and Python.
#pragma once

#include <string>
#include <string_view>

#include "engine/io/tensors/table.h"
#include "engine/simd/matrix.h"

namespace fathom {

// Throws an exception that names the cause if the file is damaged, or if a tensor is missing, is
// not finite, or has the wrong type or shape. `bytes` must outlive the reader.
class Safetensors {
 public:
  explicit Safetensors(std::string_view bytes);

  bool Has(const std::string& name) const { return table_.contains(name); }

  // Returns the length of the tensor's first axis.
  int Rows(const std::string& name) const;

  // Returns the tensor's values in row-major order, reshaped to `columns` columns.
  Matrix Read(const std::string& name, int columns = 1) const;
  Matrix Read(const std::string& name, int rows, int columns) const;

 private:
  const StoredTensor& Find(const std::string& name) const;

  std::string_view bytes_;
  TensorTable table_;
};

}  // namespace fathom
