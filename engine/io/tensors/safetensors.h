// Reads float32 tensors from the bytes of a .safetensors file.
#pragma once

#include <string>
#include <string_view>

#include "engine/io/tensors/table.h"
#include "engine/simd/matrix.h"

namespace fathom {

// Throws, naming the cause, if the file is damaged or a tensor is not as asked. The bytes outlive
// the reader.
class Safetensors {
 public:
  explicit Safetensors(std::string_view bytes);

  bool Has(const std::string& name) const { return table_.contains(name); }

  // The tensor's values in order, as rows of `columns`.
  Matrix Read(const std::string& name, int columns = 1) const;

 private:
  std::string_view bytes_;
  TensorTable table_;
};

}  // namespace fathom
