#include "engine/io/tensors/writer.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"

namespace fathom {

void TensorWriter::Add(std::string_view name, DataType type, std::vector<uint64_t> shape,
                       const void* data) {
  const uint64_t bytes = std::reduce(shape.begin(), shape.end(), type.bytes, std::multiplies());
  if (bytes == 0) return;
  tensors_.push_back({std::string(name), type, std::move(shape), static_cast<const char*>(data),
                      bytes, Strides::Contiguous(bytes)});
}

std::string TensorWriter::Header() const {
  auto table = nlohmann::json::object();
  for (uint64_t offset = 0; const Tensor& tensor : tensors_) {
    table[tensor.name] = {{"dtype", tensor.type.name},
                          {"shape", tensor.shape},
                          {"data_offsets", {offset, offset + tensor.bytes}}};
    offset += tensor.bytes;
  }
  std::string json = table.dump();
  json.resize((json.size() + 7) / 8 * 8, ' ');
  const uint64_t length = json.size();
  return absl::StrCat(BytesOf(&length), json);
}

uint32_t TensorWriter::Write(std::ostream& out, uint32_t checksum) {
  // With the widest types first, every tensor is aligned, though the format allows no padding.
  std::ranges::stable_sort(tensors_, std::greater(), [](const Tensor& t) { return t.type.bytes; });
  const auto append = [&](std::string_view bytes) {
    out << bytes;
    checksum = Crc32c(bytes, checksum);
  };
  append(Header());
  for (const Tensor& tensor : tensors_) {
    for (uint64_t done = 0; done < tensor.bytes; done += tensor.strides.run_bytes)
      append({tensor.data + tensor.strides.Locate(done).first, tensor.strides.run_bytes});
  }
  return checksum;
}

}  // namespace fathom
