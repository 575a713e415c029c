// From the files and folders that were named, to images.
#pragma once

#include <vector>

#include "engine/base/files.h"

namespace fathom {

struct Input {
  fs::path path;
  fs::path relative;  // To the folder that it was found in; its name if it was given by itself.
};

struct Inputs {
  std::vector<Input> images;
  // One for each folder that gave no image, or could not be read.
  std::vector<absl::Status> problems;
};

// Files are taken as they are, and folders are walked for images other than Fathom's own
// results. None is listed twice.
Inputs FindInputs(const std::vector<fs::path>& arguments);

}  // namespace fathom
