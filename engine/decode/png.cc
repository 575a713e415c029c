#include "engine/decode/png.h"

#include <algorithm>
#include <array>

#include "engine/formats/buffer.h"

namespace fathom {

absl::StatusOr<std::string> EssentialPng(std::string_view bytes) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kFramingBytes = 12;  // A chunk's length, type and CRC.
  constexpr auto kEssential =
      std::to_array<std::string_view>({"IHDR", "PLTE", "eXIf", "IDAT", "IEND"});
  std::string essential(bytes.substr(0, kSignatureBytes));
  essential.reserve(bytes.size());
  for (bytes.remove_prefix(essential.size()); bytes.size() >= kFramingBytes;) {
    const size_t length = kFramingBytes + ReadUint32(bytes, 0, std::endian::big);
    if (length > bytes.size()) break;
    const std::string_view type = bytes.substr(4, 4);
    if (std::ranges::count(kEssential, type) > 0) essential += bytes.substr(0, length);
    if (type == "IEND") return essential;
    bytes.remove_prefix(length);
  }
  return absl::InvalidArgumentError("damaged or truncated PNG");
}

}  // namespace fathom
