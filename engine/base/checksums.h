#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fathom {

// In lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// Continued from the checksum of what came `before`.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

// The bytes of a value, or of a continuous table's values.
template <class T>
std::string_view BytesOf(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace fathom
