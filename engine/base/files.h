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

// Owns a hidden temporary file for an atomic write. Commit() renames the file to `path`; without a
// commit, the destructor deletes it.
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

// Writes a file atomically: readers see either the old file or the complete new one.
absl::Status WriteFile(const fs::path& path, std::span<const std::string_view> pieces);
absl::Status WriteFile(const fs::path& path, std::string_view contents);

// Flushes a file, or a folder's list of names, to the disk.
absl::Status Sync(const fs::path& path);

absl::Status CreateFolders(const fs::path& path);

struct Listing {
  std::vector<fs::path> files;         // The paths are sorted.
  std::vector<absl::Status> problems;  // Each unreadable folder adds one error.
};

// Lists the files under `folder` recursively, following symbolic links. Skips hidden files and
// folders.
Listing ListFiles(const fs::path& folder);

// Returns the extension with its dot, in lower case.
std::string Extension(const fs::path& path);

// Converts the current errno to a status whose message names `path`.
absl::Status SystemError(const fs::path& path);

}  // namespace fathom
