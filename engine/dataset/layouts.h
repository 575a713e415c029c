// Declares a reader for each data set layout. A reader returns whether `folder` has its layout, and
// adds the pairs that it finds there to `dataset`.
#pragma once

#include <span>

#include "engine/dataset/dataset.h"

namespace fathom {

// Lists a folder's direct entries in sorted order, without hidden ones.
struct Folder {
  explicit Folder(fs::path where);

  // Returns the first of `names` that exists in any letter case, or an empty path.
  fs::path Find(std::initializer_list<std::string_view> names) const;

  fs::path path;
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

absl::StatusOr<bool> ReadPairsCsv(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadTum(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadNyu(const Folder& folder, Split split, Dataset& dataset);
absl::StatusOr<bool> ReadMake3d(const Folder& folder, Split split, Dataset& dataset);
// Reads parallel folders, which pair color/1.jpg with depth/1.png, for example.
absl::StatusOr<bool> ReadParallelFolders(const Folder& folder, Split split, Dataset& dataset);
// Reads pairs within one folder, such as 1.color.jpg and 1.depth.png.
absl::StatusOr<bool> ReadPairedFiles(const Folder& folder, Split split, Dataset& dataset);

// Splits `name` into runs of lower-cased letters and runs of digits. Non-ASCII bytes are letters.
std::vector<std::string> Words(std::string_view name);

// Returns the subfolders that do not belong to `split`, or none if their names do not divide
// `folder` into training and evaluation splits.
std::vector<fs::path> OtherSplits(const Folder& folder, Split split);

struct Keyed {
  std::string key;
  fs::path file;
};

// Pairs each image with the depth map that has the same key, and records the rest as problems.
void MatchByKey(std::span<const Keyed> images, std::span<const Keyed> depths, Dataset& dataset);

}  // namespace fathom
