#include "engine/base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>

namespace fathom {
namespace {

absl::Status FileError(const fs::path& path, std::error_code error) {
  return absl::ErrnoToStatus(error.value(), path.string());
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

absl::Status WriteFile(const fs::path& path, std::span<const std::string_view> pieces) {
  const fs::path partial = path.parent_path() / absl::StrCat(".partial-", gettid());
  std::ofstream file(partial, std::ios::binary);
  for (const std::string_view piece : pieces) file << piece;
  file.close();
  if (file && std::rename(partial.c_str(), path.c_str()) == 0) return absl::OkStatus();
  absl::Status status = SystemError(path);
  unlink(partial.c_str());
  return status;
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

absl::StatusOr<std::vector<fs::path>> ListFiles(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken_link; !entry->is_directory(broken_link)) {
      files.push_back(entry->path());
    }
  }
  if (error) return FileError(folder, error);
  std::ranges::sort(files);
  return files;
}

std::string Extension(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

}  // namespace fathom
