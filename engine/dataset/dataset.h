// Finds the image and depth files of a data set.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/camera.h"
#include "engine/base/files.h"

namespace fathom {

struct PairFiles {
  fs::path image;
  fs::path depth;
  std::string scene;                      // Empty if not given.
  std::optional<double> units_per_metre;  // Set if the layout defines the depth's unit.
  std::optional<int> record;              // The index from 0, if the files hold many pairs.
  std::optional<Intrinsics> intrinsics;   // The layout may give these; unknown cx and cy are 0.
  bool rotated_bits = false;              // The depth's 16 bits are rotated left by 3.

  // Returns the image's path, followed by the record's number if there is one.
  std::string Name() const;
  // Returns a key that is the same for every spelling of the path and every link to the image.
  std::string Identity() const;
};

struct Dataset {
  fs::path folder;
  std::vector<PairFiles> pairs;       // There is at least one pair.
  std::vector<std::string> problems;  // Each names a file or row that is not among the pairs.
  std::vector<std::string> repeats;   // Each names a pair that was listed again, and is kept once.
  std::vector<std::string> notes;     // Each says what the reader assumed or skipped.
};

// Selects the split of a data set that comes with splits.
enum class Split : uint8_t { kTrain, kValidation, kTest };

// Returns the last two components of the folder's path, such as "hall/train".
std::string DatasetName(const fs::path& folder);

// Opens a data set in any layout that docs/inputs.md describes. `path` is a folder, a pairs.csv, or
// NYU's .mat file.
absl::StatusOr<Dataset> OpenDataset(const fs::path& path, Split split = Split::kTest);

}  // namespace fathom
