// Expands the files and folders on the command line into a list of images.
#pragma once

#include <vector>

#include "engine/base/files.h"

namespace fathom {

struct Input {
  fs::path path;
  // This path is relative to the folder argument, or is just the name of a file argument.
  fs::path relative;
};

struct Inputs {
  std::vector<Input> images;
  // Each folder that was unreadable or had no images has one entry.
  std::vector<absl::Status> problems;
};

// Lists each file argument, and the images under each folder argument except Fathom's own results.
// No image is listed twice.
Inputs FindInputs(const std::vector<fs::path>& arguments);

}  // namespace fathom
