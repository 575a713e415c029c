// The ways in which data sets are laid out. Each adds what it finds in `folder` to `dataset`, and
// returns whether the folder is of its kind.
#pragma once

#include <span>

#include "engine/dataset/dataset.h"

namespace fathom {

// A folder's own entries, sorted, less hidden ones.
struct Folder {
  explicit Folder(fs::path where);

  // The first of `names` that is there in any letter case, or an empty path.
  fs::path Find(std::initializer_list<std::string_view> names) const;

  fs::path path;
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

absl::StatusOr<bool> ReadPairsCsv(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadTum(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadNyu(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadMake3d(const Folder& folder, Split split, Dataset& dataset);
// color/1.jpg with depth/1.png, and the like.
absl::StatusOr<bool> ReadTwinFolders(const Folder& folder, Split split, Dataset& dataset);
// 1.color.jpg with 1.depth.png, and the like.
absl::StatusOr<bool> ReadTwinFiles(const Folder& folder, Split split, Dataset& dataset);

// The runs of letters, in lower case, and of digits. Bytes outside ASCII count as letters.
std::vector<std::string> Words(std::string_view name);

// If the names of its subfolders divide it into training and testing, all that are not of `split`.
std::vector<fs::path> OtherSplits(const Folder& folder, Split split);

struct Keyed {
  std::string key;
  fs::path file;
};

// Pairs the files that have one key, and names the rest as problems.
void MatchByKey(std::span<const Keyed> images, std::span<const Keyed> depths, Dataset& dataset);

}  // namespace fathom
