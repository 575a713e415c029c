// MATLAB's files, through matio.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/files.h"

struct _mat_t;  // NOLINT(bugprone-reserved-identifier): matio's name.

namespace fathom {

// While one is open, other threads wait to open theirs: HDF5 is not always built for threads.
class MatFile {
 public:
  explicit MatFile(const fs::path& path);
  ~MatFile();

  // Empty if there is no such variable, or the file is damaged.
  std::vector<size_t> Shape(const char* name) const;

  // The rows and columns of a numeric array, at these indices of its further dimensions.
  absl::StatusOr<cv::Mat> Plane(const char* name, std::vector<int> further = {}) const;

  // Of a cell array of text; empty if there is none.
  std::vector<std::string> Strings(const char* name) const;

 private:
  std::unique_lock<std::mutex> lock_;
  _mat_t* file_;
};

}  // namespace fathom
