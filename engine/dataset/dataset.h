// Finding the image and depth files of a data set.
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
  std::optional<double> units_per_metre;  // If the layout says.
  std::optional<int> record;              // From 0, if many pairs share the files.
  std::optional<Intrinsics> intrinsics;   // If the layout says. cx and cy are 0 if it does not.
  bool rotated_bits = false;              // The depth's 16 bits are rotated left by 3.

  // The image's path, with any record's number.
  std::string Name() const;
  // The same for every spelling of the path, and every link to the image.
  std::string Identity() const;
};

struct Dataset {
  fs::path folder;
  std::vector<PairFiles> pairs;       // At least one.
  std::vector<std::string> problems;  // Each names a file or row that is not among the pairs.
  std::vector<std::string> repeats;   // Each names a pair that was listed again, and is kept once.
  std::vector<std::string> notes;     // What the reader assumed, or passed over.
};

// Which part to take of a data set that comes divided.
enum class Split : uint8_t { kTrain, kValidation, kTest };

// The last two parts of its path, such as "hall/train".
std::string DatasetName(const fs::path& folder);

// In any layout of docs/inputs.md. `path` is a folder, a pairs.csv, or NYU's .mat file.
absl::StatusOr<Dataset> OpenDataset(const fs::path& path, Split split = Split::kTest);

}  // namespace fathom
