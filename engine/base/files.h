// Whole-file input and output. Every error names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

namespace fs = std::filesystem;

// Refuses a file of more than `max_bytes` without reading it.
absl::StatusOr<std::string> ReadFile(const fs::path& path, int64_t max_bytes = int64_t{1} << 31);

// A hidden file that takes the place of `path` once it is whole, or else goes with this object.
class PartialFile {
 public:
  explicit PartialFile(fs::path path);
  ~PartialFile();
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  const fs::path& hidden() const { return hidden_; }
  absl::Status Commit() const;

 private:
  const fs::path path_;
  const fs::path hidden_;
};

// Readers see the old file or the whole new one, never a part.
absl::Status WriteFile(const fs::path& path, std::span<const std::string_view> pieces);
absl::Status WriteFile(const fs::path& path, std::string_view contents);

// Flushes a file, or a folder's list of names, to the disk.
absl::Status Sync(const fs::path& path);

absl::Status CreateFolders(const fs::path& path);

struct Listing {
  std::vector<fs::path> files;         // Sorted.
  std::vector<absl::Status> problems;  // One for each folder that could not be read.
};

// Every file under `folder`, through links too. Hidden files and folders are passed over.
Listing ListFiles(const fs::path& folder);

// The extension with its dot, in lower case.
std::string Extension(const fs::path& path);

// Names `path` and the present errno.
absl::Status SystemError(const fs::path& path);

}  // namespace fathom
