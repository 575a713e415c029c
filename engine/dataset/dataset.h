// Finding the image and depth files of a data set.
#pragma once

#include <string>
#include <vector>

#include "engine/base/files.h"

namespace fathom {

struct PairFiles {
  fs::path image;
  fs::path depth;
  std::string scene;  // Empty if not given.
};

struct Dataset {
  fs::path folder;
  std::vector<PairFiles> pairs;       // At least one.
  std::vector<std::string> problems;  // Each names a file or row that is not among the pairs.
};

// The last two parts of its path, such as "hall/train".
std::string DatasetName(const fs::path& folder);

// Reads `folder`/pairs.csv if there is one, and otherwise matches rgb/ with depth/ by file stem.
absl::StatusOr<Dataset> OpenDataset(const fs::path& folder);

}  // namespace fathom
