// Reports median times in milliseconds and in decodes. One decode is the median time that
// cv::imdecode takes on a reference set of JPEG photographs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/base/files.h"

namespace fathom {

double SecondsOf(absl::FunctionRef<void()> job);

// Returns the first `count` images of `folder`, re-encoded as JPEG with OpenCV's default settings.
std::vector<std::string> ReencodedJpegs(const fs::path& folder, size_t count = 1000);

// Collects a table of times. Decodes are timed between the jobs, so that drift in the machine's
// speed does not change the ratios.
class Timings {
 public:
  // `units` is the folder of images that define one decode.
  explicit Timings(const fs::path& units) : units_(ReencodedJpegs(units)) {}

  void Add(const std::string& row, const std::string& column, double seconds);
  void Time(const std::string& row, const std::string& column, absl::FunctionRef<void()> job);

  // Times `count` reference decodes. Call this between rounds of jobs.
  void TimeDecodes(int count);

  // Prints a table, and begins another.
  void Print();

 private:
  std::vector<std::string> units_;
  std::vector<double> decodes_;
  std::vector<std::string> rows_;
  std::vector<std::string> columns_;
  std::map<std::pair<std::string, std::string>, std::vector<double>> samples_;
};

}  // namespace fathom
