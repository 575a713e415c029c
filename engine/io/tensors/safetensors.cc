#include "engine/io/tensors/safetensors.h"

#include <cstring>
#include <stdexcept>

namespace fathom {

Safetensors::Safetensors(std::string_view bytes) : bytes_(bytes) {
  ByteSource file(bytes);
  absl::StatusOr<TensorTable> table = ReadSafetensorsTable(file);
  if (!table.ok()) throw std::runtime_error(std::string(table.status().message()));
  table_ = *std::move(table);
}

Matrix Safetensors::Read(const std::string& name, int columns) const {
  if (!Has(name)) throw std::runtime_error("it has no tensor " + name);
  const StoredTensor& tensor = table_.at(name);
  if (tensor.type != kFloat32.name) throw std::runtime_error(name + " is not float32");
  const uint64_t row_bytes = sizeof(float) * columns;
  if (tensor.bytes % row_bytes != 0) throw std::runtime_error(name + " has another shape");
  Matrix values(tensor.bytes / row_bytes, columns);
  std::memcpy(values.data(), &bytes_[tensor.offset], tensor.bytes);
  if (!values.allFinite()) throw std::runtime_error(name + " is not finite");
  return values;
}

}  // namespace fathom
