#include "engine/base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <fstream>
#include <random>
#include <set>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>

namespace fathom {
namespace {

absl::Status FileError(const fs::path& path, std::error_code error) {
  return absl::ErrnoToStatus(error.value(), path.string());
}

// Returns a hidden name beside `path`. The name is random, so concurrent writers do not collide,
// even from different machines.
fs::path PartialName(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / absl::StrCat(".partial-", random(), random());
}

}  // namespace

absl::Status SystemError(const fs::path& path) { return absl::ErrnoToStatus(errno, path.string()); }

absl::StatusOr<std::string> ReadFile(const fs::path& path, int64_t max_bytes) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  if (error) return FileError(path, error);
  if (size > max_bytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), ": ", size, " bytes is over the limit of ", max_bytes));
  }
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), size)) return SystemError(path);
  return contents;
}

PartialFile::PartialFile(fs::path path) : path_(std::move(path)), hidden_(PartialName(path_)) {}

PartialFile::~PartialFile() { unlink(hidden_.c_str()); }

absl::Status PartialFile::Commit() const {
  return std::rename(hidden_.c_str(), path_.c_str()) == 0 ? absl::OkStatus() : SystemError(path_);
}

absl::Status WriteFile(const fs::path& path, std::span<const std::string_view> pieces) {
  const PartialFile partial(path);
  std::ofstream file(partial.hidden(), std::ios::binary);
  for (const std::string_view piece : pieces) file << piece;
  file.close();
  return file ? partial.Commit() : SystemError(path);
}

absl::Status WriteFile(const fs::path& path, std::string_view contents) {
  return WriteFile(path, std::span(&contents, 1));
}

absl::Status Sync(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError(path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return fsync(descriptor) == 0 ? absl::OkStatus() : SystemError(path);
}

absl::Status CreateFolders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return FileError(path, error);
}

Listing ListFiles(const fs::path& folder) {
  Listing listing;
  std::set<fs::path> walked;  // Symbolic links can form a cycle.
  for (std::deque<fs::path> pending = {folder}; !pending.empty(); pending.pop_front()) {
    std::error_code error;
    const fs::path real = fs::canonical(pending.front(), error);
    if (!error && !walked.insert(real).second) continue;
    for (fs::directory_iterator entry(pending.front(), error), end; !error && entry != end;
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) continue;
      if (std::error_code broken_link; entry->is_directory(broken_link)) {
        pending.push_back(entry->path());
      } else {
        listing.files.push_back(entry->path());
      }
    }
    if (error) listing.problems.push_back(FileError(pending.front(), error));
  }
  std::ranges::sort(listing.files);
  return listing;
}

std::string Extension(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

}  // namespace fathom
