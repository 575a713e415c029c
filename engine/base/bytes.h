#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// Returns the bytes of `count` consecutive values.
template <class T>
std::string_view BytesOf(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

// Wraps `bytes` as an unsigned array, because some of cv::imdecode's decoders refuse signed bytes.
inline cv::_InputArray AsBuffer(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())};
}

// Reads the 32-bit integer at `offset`. Returns 0 if `bytes` is too short to hold it.
inline uint32_t ReadUint32(std::string_view bytes, size_t offset, std::endian order) {
  uint32_t value = 0;
  if (bytes.size() >= offset + 4) std::memcpy(&value, bytes.data() + offset, 4);
  return order == std::endian::native ? value : __builtin_bswap32(value);
}

}  // namespace fathom
