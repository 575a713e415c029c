#include "engine/base/checksums.h"

#include "engine/base/bytes.h"

#include <array>

#include <absl/crc/crc32c.h>
#include <absl/strings/escaping.h>
#include <isa-l/crc.h>
#include <openssl/sha.h>

namespace fathom {

std::string Sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return absl::BytesToHexString(BytesOf(&digest));
}

// This uses ISA-L because packaged builds of Abseil's CRC32C do not use the CPU's CRC instruction.
uint32_t Crc32c(std::string_view bytes, uint32_t before) {
  constexpr size_t kMaxAtOnce = 1 << 30;  // ISA-L takes the length as an int.
  uint32_t state = ~before;
  for (size_t done = 0; done < bytes.size(); done += kMaxAtOnce) {
    const std::string_view piece = bytes.substr(done, kMaxAtOnce);
    state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(piece.data())),
                        piece.size(), state);
  }
  return ~state;
}

uint32_t JoinCrc32c(uint32_t first, uint32_t second, size_t second_bytes) {
  return static_cast<uint32_t>(
      absl::ConcatCrc32c(absl::crc32c_t{first}, absl::crc32c_t{second}, second_bytes));
}

}  // namespace fathom
