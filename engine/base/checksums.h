#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fathom {

// In lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// Continued from the checksum of what came `before`.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

}  // namespace fathom
