#include "engine/io/tensors/safetensors.h"

#include <stdexcept>

namespace fathom {
namespace {

template <class Stored>
Matrix Widen(const std::string& name, std::string_view bytes, int columns) {
  const uint64_t row_bytes = sizeof(Stored) * columns;
  if (columns <= 0 || bytes.size() % row_bytes != 0)
    throw std::runtime_error(name + " has another shape");
  Eigen::Matrix<Stored, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> stored(
      bytes.size() / row_bytes, columns);
  bytes.copy(reinterpret_cast<char*>(stored.data()), bytes.size());
  Matrix values;
  if constexpr (std::is_same_v<Stored, float>) {
    values = std::move(stored);
  } else {
    values = stored.template cast<float>();
  }
  if (!values.allFinite()) throw std::runtime_error(name + " is not finite");
  return values;
}

}  // namespace

Safetensors::Safetensors(std::string_view bytes) : bytes_(bytes) {
  ByteSource file(bytes);
  absl::StatusOr<TensorTable> table = ReadSafetensorsTable(file);
  if (!table.ok()) throw std::runtime_error(std::string(table.status().message()));
  table_ = *std::move(table);
}

const StoredTensor& Safetensors::Find(const std::string& name) const {
  if (!Has(name)) throw std::runtime_error("it has no tensor " + name);
  return table_.at(name);
}

int Safetensors::Rows(const std::string& name) const { return Find(name).rows; }

Matrix Safetensors::Read(const std::string& name, int columns) const {
  const StoredTensor& tensor = Find(name);
  const std::string_view bytes = bytes_.substr(tensor.offset, tensor.bytes);
  if (tensor.type == kFloat32.name) return Widen<float>(name, bytes, columns);
  if (tensor.type == kFloat16.name) return Widen<Eigen::half>(name, bytes, columns);
  if (tensor.type == "BF16") return Widen<Eigen::bfloat16>(name, bytes, columns);
  throw std::runtime_error(name + " is not F32, F16 or BF16");
}

Matrix Safetensors::Read(const std::string& name, int rows, int columns) const {
  Matrix values = Read(name, columns);
  if (values.rows() != rows) throw std::runtime_error(name + " has another shape");
  return values;
}

}  // namespace fathom
