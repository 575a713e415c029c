#include "server/core/store_diagnosis.h"

#include <string>

#include "engine/model/format.h"
#include "engine/model/store.h"

namespace fathom {
namespace {

// Names the first component of the path `missing` that does not exist, which points at any typo.
std::string DescribeMissing(fs::path missing) {
  std::error_code error;
  while (missing.has_relative_path() && !fs::exists(missing.parent_path(), error))
    missing = missing.parent_path();
  if (fs::is_symlink(missing, error)) {
    return absl::StrCat(missing.string(), " is a link to ",
                        fs::read_symlink(missing, error).string(), ", which does not exist");
  }
  return missing.string() + " does not exist";
}

std::string DescribeContents(const fs::path& folder) {
  std::error_code error;
  if (fs::is_empty(folder, error)) return "it is empty";
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const auto versions = ListVersions(entry->path());
    if (std::error_code unreadable;
        versions.ok() && !versions->empty() &&
        fs::exists(VersionFolder(entry->path(), versions->front()) / kManifestFile, unreadable))
      return absl::StrCat("did you mean ", entry->path().string(), "?");
  }
  return error ? error.message() : "it has only other files";
}

}  // namespace

absl::Status WhyNoVersion(const fs::path& store) {
  std::error_code error;
  const fs::file_status kind = fs::status(store, error);
  if (fs::exists(kind) && !fs::is_directory(kind)) {
    return absl::InvalidArgumentError(store.string() +
                                      " is a file; give the folder that holds 1/, 2/, ...");
  }
  if (std::error_code unreadable; fs::exists(store / kManifestFile, unreadable) &&
                                  fs::exists(store / "model.bin", unreadable)) {
    return absl::InvalidArgumentError(store.string() +
                                      " is one version; give the folder that holds it");
  }
  std::string cause = error.message();
  if (fs::is_directory(kind)) cause = DescribeContents(store);
  if (error == std::errc::no_such_file_or_directory) cause = DescribeMissing(fs::absolute(store));
  return absl::NotFoundError(absl::StrCat(
      store.string(), " holds no model version, which fathom-train --out would make: ", cause));
}

}  // namespace fathom
