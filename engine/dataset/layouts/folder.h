// Lists folders, and reads the words in their names.
#pragma once

#include "engine/dataset/layouts/pair_files.h"

namespace fathom {

// Lists a folder's direct entries in sorted order, without hidden ones.
struct Folder {
  explicit Folder(fs::path where);

  // Returns the first of `names` that exists in any letter case, or an empty path.
  fs::path Find(std::initializer_list<std::string_view> names) const;

  // Returns the files of the subfolder `name`, or none if there is no such folder.
  std::vector<fs::path> FilesIn(std::string_view name) const;

  fs::path path;
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

// Splits `name` into runs of lower-cased letters and runs of digits. Non-ASCII bytes are letters.
std::vector<std::string> Words(std::string_view name);

// Returns the subfolders that do not belong to `split`, or none if their names do not divide
// `folder` into training and evaluation splits.
std::vector<fs::path> OtherSplits(const Folder& folder, Split split);

}  // namespace fathom
