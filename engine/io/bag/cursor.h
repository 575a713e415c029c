#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace fathom {

// Reads values from bytes in order. Every method throws if too few bytes are left.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes, bool big_endian = false)
      : bytes_(bytes), big_endian_(big_endian) {}

  size_t position() const { return position_; }
  std::string_view rest() const { return bytes_.substr(position_); }

  std::string_view Take(uint64_t count) {
    if (count > rest().size()) throw std::runtime_error("damaged or truncated");
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  template <class T>
  T Read() {
    std::array<char, sizeof(T)> stored{};
    std::ranges::copy(Take(sizeof(T)), stored.begin());
    if (big_endian_) std::ranges::reverse(stored);
    return std::bit_cast<T>(stored);
  }

  // Reads a 32-bit length, and then that many bytes.
  std::string_view Counted() { return Take(Read<uint32_t>()); }

 private:
  std::string_view bytes_;
  bool big_endian_;
  size_t position_ = 0;
};

}  // namespace fathom
