#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fathom {

// Returns the digest in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// To checksum data in pieces, pass the checksum of the preceding bytes as `before`.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

// Returns the checksum of two pieces together, from that of each.
uint32_t JoinCrc32c(uint32_t first, uint32_t second, size_t second_bytes);

}  // namespace fathom
