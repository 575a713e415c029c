#include "engine/model/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "engine/model/format.h"

namespace fathom {
namespace {

// The highest number ever given out, so that deleting a version does not free its number.
constexpr std::string_view kCounterFile = ".last-version";
constexpr std::string_view kLockFile = ".lock";
constexpr std::string_view kStagingFolder = ".staging";

absl::StatusOr<int64_t> ClaimNumber(const fs::path& store) {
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
  // Synced before it takes its name, so that a power cut can't leave it empty.
  const fs::path staged = store / kStagingFolder / kCounterFile;
  RETURN_IF_ERROR(WriteFile(staged, absl::StrCat(number, "\n")));
  RETURN_IF_ERROR(Sync(staged));
  fs::rename(staged, counter);
  RETURN_IF_ERROR(Sync(store));
  return number;
}

absl::StatusOr<int64_t> PublishLocked(const Model& model, const fs::path& store) {
  const fs::path staging = store / kStagingFolder;
  const auto clear_staging = [&staging] {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
  };
  clear_staging();  // A publisher that was killed may have left one.
  const absl::Cleanup on_failure = clear_staging;
  RETURN_IF_ERROR(CreateFolders(staging));
  RETURN_IF_ERROR(WriteModel(model, staging));
  ASSIGN_OR_RETURN(const int64_t version, ClaimNumber(store));
  fs::rename(staging, VersionFolder(store, version));
  RETURN_IF_ERROR(Sync(store));
  return version;
}

absl::Status PruneLocked(const fs::path& store, int keep) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> versions, ListVersions(store));
  for (const int64_t version : versions) {
    if (keep > 0) {
      keep -= LoadVersion(store, version).ok();  // A damaged one is nothing to roll back to.
      continue;
    }
    // A folder of the user's may have a number for its name too.
    const auto manifest = ReadFile(VersionFolder(store, version) / kManifestFile);
    if (!manifest.ok() || !absl::StrContains(*manifest, "manifest_crc32c")) continue;
    fs::remove_all(store / kStagingFolder);
    fs::rename(VersionFolder(store, version), store / kStagingFolder);
    fs::remove_all(store / kStagingFolder);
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
