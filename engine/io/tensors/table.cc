#include "engine/io/tensors/table.h"

#include <nlohmann/json.hpp>

namespace fathom {
namespace {

constexpr uint64_t kMaxHeaderBytes = 16 << 20;

absl::Status NotSafetensors() { return absl::DataLossError("it is not a .safetensors file"); }

absl::StatusOr<TensorTable> TableOf(const nlohmann::json& header, uint64_t data_start,
                                    uint64_t data_bytes) {
  TensorTable table;
  uint64_t unclaimed = data_bytes;
  for (const auto& [name, tensor] : header.items()) {
    if (name == "__metadata__") continue;
    const auto [begin, end] = tensor.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
    if (begin > end || end > data_bytes) return absl::DataLossError("it ends before " + name);
    const uint64_t bytes = end - begin;
    if (bytes > unclaimed) return absl::DataLossError("its tensors overlap");
    unclaimed -= bytes;
    if (bytes == 0) continue;
    const nlohmann::json& shape = tensor.at("shape");
    const uint64_t rows = shape.empty() ? 1 : shape.at(0).get<uint64_t>();
    const auto type = tensor.at("dtype").get<std::string>();
    if (rows == 0 || bytes % rows != 0 || type.empty())
      return absl::DataLossError(name + " has another shape");
    table[name] = {type, rows, bytes, data_start + begin, Strides::Contiguous(bytes)};
  }
  return table;
}

}  // namespace

absl::StatusOr<TensorTable> ReadSafetensorsTable(ByteSource& file, uint64_t start) {
  uint64_t length = 0;
  const uint64_t header_start = start + sizeof(length);
  if (file.size() < header_start) return NotSafetensors();
  ASSIGN_OR_RETURN(std::string_view piece, file.Read(start, sizeof(length)));
  piece.copy(reinterpret_cast<char*>(&length), sizeof(length));
  if (length > std::min(file.size() - header_start, kMaxHeaderBytes)) return NotSafetensors();
  ASSIGN_OR_RETURN(piece, file.Read(header_start, length));
  const auto header = nlohmann::json::parse(piece, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) return NotSafetensors();
  const uint64_t data_start = header_start + length;
  return CatchAs(absl::StatusCode::kDataLoss,
                 [&] { return TableOf(header, data_start, file.size() - data_start); });
}

}  // namespace fathom
