#include "engine/backbone/safetensors.h"

#include <cstring>
#include <stdexcept>

namespace fathom {

Safetensors::Safetensors(std::string_view bytes) {
  uint64_t length = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&length), sizeof(length)));
  header_ = nlohmann::json::parse(bytes.substr(0, length), nullptr, /*allow_exceptions=*/false);
  if (length > bytes.size() || !header_.is_object()) {
    throw std::runtime_error("it is not a .safetensors file");
  }
  data_ = bytes.substr(length);
}

Matrix Safetensors::Read(const std::string& name, int columns) const {
  if (!Has(name)) throw std::runtime_error("it has no tensor " + name);
  const nlohmann::json& tensor = header_.at(name);
  if (tensor.at("dtype") != "F32") throw std::runtime_error(name + " is not float32");
  const auto [begin, end] = tensor.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
  if (begin >= end || end > data_.size()) throw std::runtime_error("it ends before " + name);
  const uint64_t row_bytes = sizeof(float) * columns;
  if ((end - begin) % row_bytes != 0) throw std::runtime_error(name + " has another shape");
  Matrix values((end - begin) / row_bytes, columns);
  std::memcpy(values.data(), &data_[begin], end - begin);
  if (!values.allFinite()) throw std::runtime_error(name + " is not finite");
  return values;
}

}  // namespace fathom
