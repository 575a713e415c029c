#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/files.h"

namespace fathom {

// Bytes in memory or in a file, read a piece at a time. A file is not mapped, since one that
// shrinks while it is read would then end the process.
class ByteSource {
 public:
  // The bytes outlive the source.
  explicit ByteSource(std::string_view bytes) : memory_(bytes), size_(bytes.size()) {}
  static absl::StatusOr<ByteSource> Open(const fs::path& path);

  uint64_t size() const { return size_; }

  // The piece is valid until the next call. Reading past the end is DATA_LOSS.
  absl::StatusOr<std::string_view> Read(uint64_t offset, uint64_t bytes);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string_view memory_;
  uint64_t size_;
  fs::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string buffer_;
};

}  // namespace fathom
