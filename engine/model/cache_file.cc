#include "engine/model/cache_file.h"

#include <fstream>

#include "engine/base/environment.h"

namespace fathom {
namespace {

constexpr std::string_view kMagic = "FATHOMCF";

constexpr uint32_t kVersion = 1;

}  // namespace

fs::path UserCacheFolder() {
  const fs::path home = Environment("HOME").value_or("/nonexistent");
  const fs::path caches = Environment("XDG_CACHE_HOME").value_or(home / ".cache");
  return Environment("FATHOM_CACHE").value_or(caches / "fathom");
}

void Keep(const fs::path& path, absl::FunctionRef<void(SectionWriter&)> visit) {
  if (!CreateFolders(path.parent_path()).ok()) return;
  const PartialFile partial(path);
  SectionWriter writer(partial.hidden(), kMagic, kVersion, Precision::kSingle);
  visit(writer);
  writer.Visit("crc32c", writer.checksum());
  if (writer.Finish().ok()) partial.Commit().IgnoreError();
}

bool Recall(const fs::path& path, absl::FunctionRef<void(SectionReader&)> visit) {
  std::error_code absent;
  const uint64_t bytes = fs::file_size(path, absent);
  if (absent) return false;
  std::ifstream file(path, std::ios::binary);
  SectionReader reader(file, bytes, kMagic, kVersion);
  visit(reader);
  const uint32_t found = reader.checksum();
  uint32_t expected = 0;
  reader.Visit("crc32c", expected);
  return reader.Finish().ok() && found == expected;
}

}  // namespace fathom
