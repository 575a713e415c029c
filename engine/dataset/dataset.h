// Finds the image and depth files of a data set.
#pragma once

#include "engine/dataset/layouts/pair_files.h"

namespace fathom {

// Returns the last two components of the folder's path, such as "hall/train".
std::string DatasetName(const fs::path& folder);

// Opens a data set in any layout that docs/inputs.md describes. `path` is a folder, a pairs.csv, a
// transforms.json, a ROS bag's .mcap file, or NYU's .mat file.
absl::StatusOr<Dataset> OpenDataset(const fs::path& path, const DatasetOptions& options);

inline absl::StatusOr<Dataset> OpenDataset(const fs::path& path, Split split = Split::kTest) {
  return OpenDataset(path, DatasetOptions{split});
}

}  // namespace fathom
