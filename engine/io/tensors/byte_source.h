#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/files.h"

namespace fathom {

// Reads ranges of bytes from memory or from a file. A file is not memory-mapped, because the
// process would crash if the file shrank while being read.
class ByteSource {
 public:
  // `bytes` must outlive this object.
  explicit ByteSource(std::string_view bytes) : memory_(bytes), size_(bytes.size()) {}
  static absl::StatusOr<ByteSource> Open(const fs::path& path);

  uint64_t size() const { return size_; }
  bool is_file() const { return file_ != nullptr; }

  // The returned view is valid until the next call. Reading past the end is DATA_LOSS.
  absl::StatusOr<std::string_view> Read(uint64_t offset, uint64_t bytes);

 private:
  std::string_view memory_;
  uint64_t size_;
  fs::path path_;
  std::shared_ptr<std::FILE> file_;
  std::string buffer_;
};

}  // namespace fathom
