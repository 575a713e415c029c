#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fathom {

// Returns the digest in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// To checksum data in pieces, pass the checksum of the preceding bytes as `before`.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

}  // namespace fathom
