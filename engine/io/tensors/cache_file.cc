#include "engine/io/tensors/cache_file.h"

#include <fstream>

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"
#include "engine/base/environment.h"

namespace fathom {
namespace {

constexpr std::string_view kMagic = "FATHOMCF";

// Any data followed by its own CRC-32C has this constant as its CRC-32C.
constexpr uint32_t kResidue = 0x48674bc7;

}  // namespace

fs::path UserCacheFolder() {
  const fs::path home = Environment("HOME").value_or("/nonexistent");
  const fs::path caches = Environment("XDG_CACHE_HOME").value_or(home / ".cache");
  return Environment("FATHOM_CACHE").value_or(caches / "fathom");
}

void WriteCacheFile(const fs::path& path, absl::FunctionRef<void(TensorWriter&)> visit) {
  if (!CreateFolders(path.parent_path()).ok()) return;
  const PartialFile partial(path);
  TensorWriter writer;
  visit(writer);
  std::ofstream file(partial.hidden(), std::ios::binary);
  file << kMagic;
  const uint32_t checksum = writer.Write(file, Crc32c(kMagic));
  file << BytesOf(&checksum);
  file.close();
  if (file) partial.Commit().IgnoreError();
}

bool IsCacheFile(const fs::path& path) {
  std::error_code absent;
  std::string start(kMagic.size(), '\0');
  return fs::is_regular_file(fs::symlink_status(path, absent)) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == kMagic;
}

void DeleteCacheFile(const fs::path& path) {
  if (std::error_code ignored; IsCacheFile(path)) fs::remove(path, ignored);
}

bool ReadCacheFile(const fs::path& path, absl::FunctionRef<void(TensorReader&)> visit) {
  absl::StatusOr<ByteSource> file = ByteSource::Open(path);
  if (!file.ok()) return false;
  absl::StatusOr<TensorTable> table = ReadSafetensorsTable(*file, kMagic.size());
  if (!table.ok()) return false;
  TensorReader reader(*file, *std::move(table));
  visit(reader);
  return reader.Finish().value_or(0) == kResidue;
}

}  // namespace fathom
