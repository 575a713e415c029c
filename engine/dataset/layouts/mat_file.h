// Reads MATLAB files with matio.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/files.h"

struct _mat_t;  // NOLINT(bugprone-reserved-identifier): matio's name.

namespace fathom {

// Only one MatFile is open at a time, and other threads wait in the constructor, because HDF5 is
// not always built to be thread-safe.
class MatFile {
 public:
  explicit MatFile(const fs::path& path);
  ~MatFile();

  // Returns a variable's dimensions, or none if the variable is absent or the file is damaged.
  std::vector<size_t> Shape(const char* name) const;

  // Returns a two-dimensional slice of a numeric array. `further` indexes the remaining dimensions.
  absl::StatusOr<cv::Mat> Plane(const char* name, std::vector<int> further = {}) const;

  // Returns the strings of a cell array, or none if there is no such array.
  std::vector<std::string> Strings(const char* name) const;

 private:
  std::unique_lock<std::mutex> lock_;
  _mat_t* file_;
};

}  // namespace fathom
