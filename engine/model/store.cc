#include "engine/model/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <set>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "engine/model/format.h"

namespace fathom {
namespace {

constexpr std::string_view kLockFile = ".lock";
constexpr std::string_view kWorkPrefix = ".fathom-work-";

// A temporary folder in which a version is assembled or deleted. Its name is random, so it never
// holds a user's file.
class WorkFolder {
 public:
  explicit WorkFolder(const fs::path& store)
      : path_(store / absl::StrCat(kWorkPrefix, std::random_device()())) {}
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  const fs::path& path() const { return path_; }

  // Removes the work folders that killed trainers left behind. The caller must hold the lock.
  static void RemoveLeftovers(const fs::path& store) {
    for (const fs::directory_entry& entry : fs::directory_iterator(store)) {
      const std::string name = entry.path().filename();
      std::string_view rest = name;
      if (uint32_t number = 0;
          absl::ConsumePrefix(&rest, kWorkPrefix) && absl::SimpleAtoi(rest, &number))
        fs::remove_all(entry.path());
    }
  }

 private:
  const fs::path path_;
};

absl::StatusOr<int64_t> ClaimNumber(const fs::path& store, const fs::path& work) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> versions, ListVersions(store));
  const fs::path counter = store / kCounterFile;
  int64_t last = 0;
  if (fs::exists(counter)) {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(counter));
    if (!absl::SimpleAtoi(text, &last)) {
      return absl::DataLossError(
          absl::StrCat(counter.string(), " should hold the highest version number ever used"));
    }
  }
  const int64_t number = std::max(last, versions.empty() ? 0 : versions.front()) + 1;
  // The counter is synced before the rename, so that a power cut can't leave it empty.
  const fs::path staged = work / kCounterFile;
  RETURN_IF_ERROR(WriteFile(staged, absl::StrCat(number, "\n")));
  RETURN_IF_ERROR(Sync(staged));
  fs::rename(staged, counter);
  RETURN_IF_ERROR(Sync(store));
  return number;
}

absl::StatusOr<int64_t> PublishLocked(const Model& model, const fs::path& store) {
  WorkFolder::RemoveLeftovers(store);
  const WorkFolder work(store);
  RETURN_IF_ERROR(CreateFolders(work.path()));
  RETURN_IF_ERROR(WriteModel(model, work.path()));
  ASSIGN_OR_RETURN(const int64_t version, ClaimNumber(store, work.path()));
  fs::rename(work.path(), VersionFolder(store, version));
  RETURN_IF_ERROR(Sync(store));
  return version;
}

// Returns the folders that the store's symbolic links point into, whether a link replaces a whole
// version or only its files.
std::set<fs::path> LinkedFolders(const fs::path& store) {
  std::set<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::canonical(store))) {
    for (const std::string& name : VersionFiles(entry.path())) {
      std::error_code broken;
      const fs::path folder = fs::canonical(entry.path() / name, broken).parent_path();
      if (folder != entry.path()) folders.insert(folder);
    }
  }
  return folders;
}

void RemoveVersion(const fs::path& store, const fs::path& folder) {
  const std::set<std::string> names = VersionFiles(folder);
  const std::vector<fs::path> all(fs::directory_iterator(folder), {});
  std::vector<fs::path> own = all;
  std::erase_if(own, [&](const fs::path& file) {
    return !names.contains(file.filename()) || !fs::is_regular_file(fs::symlink_status(file));
  });
  if (own.size() == all.size()) {
    fs::rename(folder, WorkFolder(store).path());  // The rename makes the deletion atomic.
  } else {
    for (const fs::path& file : own) fs::remove(file);
  }
}

absl::Status PruneLocked(const fs::path& store, int keep) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> versions, ListVersions(store));
  const std::set<fs::path> linked = LinkedFolders(store);
  std::set<fs::path> kept;
  for (const int64_t version : versions) {
    const fs::path folder = VersionFolder(store, version);
    if (kept.size() < keep) {
      // A damaged version does not count towards `keep`, since nobody can roll back to it.
      if (LoadVersion(store, version).ok()) kept.insert(fs::canonical(folder));
    } else if (!fs::is_symlink(folder) && !VersionFiles(folder).empty() &&
               !linked.contains(fs::canonical(folder))) {
      RemoveVersion(store, folder);
    }
  }
  return absl::OkStatus();
}

template <class Function>
auto WithLock(const fs::path& store, const Function& function) -> decltype(function()) {
  RETURN_IF_ERROR(PrepareStore(store));
  const int lock = open((store / kLockFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0) return SystemError(store / kLockFile);
  const absl::Cleanup unlock = [lock] { close(lock); };
  if (flock(lock, LOCK_EX) != 0) return SystemError(store / kLockFile);
  return CatchAs(absl::StatusCode::kUnavailable, function);
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> ListVersions(const fs::path& store) {
  return CatchAs(absl::StatusCode::kUnavailable, [&]() -> absl::StatusOr<std::vector<int64_t>> {
    std::vector<int64_t> versions;
    if (!fs::exists(store)) return versions;
    for (const fs::directory_entry& entry : fs::directory_iterator(store)) {
      const std::string name = entry.path().filename();
      int64_t version = 0;
      if (absl::SimpleAtoi(name, &version) && version > 0 && absl::StrCat(version) == name) {
        versions.push_back(version);
      }
    }
    std::ranges::sort(versions, std::greater());
    return versions;
  });
}

fs::path VersionFolder(const fs::path& store, int64_t version) {
  return store / absl::StrCat(version);
}

absl::StatusOr<Model> LoadVersion(const fs::path& store, int64_t version) {
  ASSIGN_OR_RETURN(Model model, ReadModel(VersionFolder(store, version)));
  model.version = version;
  return model;
}

absl::Status PrepareStore(const fs::path& store) {
  RETURN_IF_ERROR(CreateFolders(store));
  return access(store.c_str(), W_OK) == 0 ? absl::OkStatus() : SystemError(store);
}

absl::StatusOr<int64_t> Publish(const Model& model, const fs::path& store) {
  return WithLock(store, [&] { return PublishLocked(model, store); });
}

absl::Status Prune(const fs::path& store, int keep) {
  return WithLock(store, [&] { return PruneLocked(store, keep); });
}

}  // namespace fathom
