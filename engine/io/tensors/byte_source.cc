#include "engine/io/tensors/byte_source.h"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace fathom {

absl::StatusOr<ByteSource> ByteSource::Open(const fs::path& path) {
  ByteSource source({});
  source.path_ = path;
  if (std::FILE* file = std::fopen(path.c_str(), "rbe"))
    source.file_.reset(file, [](std::FILE* open) { std::fclose(open); });
  struct stat status{};
  if (!source.file_ || fstat(fileno(source.file_.get()), &status) != 0) return SystemError(path);
  source.size_ = status.st_size;
  return source;
}

absl::StatusOr<std::string_view> ByteSource::Read(uint64_t offset, uint64_t bytes) {
  const auto ends_early = [] { return absl::DataLossError("the file ends early"); };
  if (offset > size_ || bytes > size_ - offset) return ends_early();
  if (!file_) return memory_.substr(offset, bytes);
  buffer_.resize(bytes);
  const ssize_t found = pread(fileno(file_.get()), buffer_.data(), bytes, offset);
  if (found < 0) return SystemError(path_);
  if (std::cmp_not_equal(found, bytes)) return ends_early();
  return buffer_;
}

}  // namespace fathom
