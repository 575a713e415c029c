#include "engine/dataset/layouts/pair_files.h"

#include "engine/io/image/image.h"

namespace fathom {

std::string PairFiles::Name() const {
  return record ? absl::StrCat(image.string(), "#", *record + 1) : image.string();
}

std::string PairFiles::Identity() const {
  return PairFiles{.image = Resolved(image), .record = record}.Name();
}

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path.lexically_normal() : resolved;
}

bool Exists(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

absl::StatusOr<std::string> ReadPairFile(const fs::path& path) {
  absl::StatusOr<std::string> bytes = ReadFile(path);
  // Abseil returns that code when the path is a folder, but that fault affects only this pair.
  if (!absl::IsFailedPrecondition(bytes.status())) return bytes;
  return absl::InvalidArgumentError(bytes.status().message());
}

bool HasDepthExtension(const fs::path& path) {
  const std::string extension = Extension(path);
  return extension == ".exr" || extension == ".pfm" || extension == ".npy" || extension == ".pgm" ||
         HasImageExtension(path);
}

}  // namespace fathom
