// Median times, in milliseconds and in decodes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/base/files.h"

namespace fathom {

double SecondsOf(absl::FunctionRef<void()> job);

// The first `count` images of `folder`, as cv::imencode saves them by default.
std::vector<std::string> Resaved(const fs::path& folder, size_t count = 1000);

// Decodes are timed between the jobs, so a machine whose speed drifts changes no ratio.
class Timings {
 public:
  // `units` are the images that define one decode.
  explicit Timings(const fs::path& units) : units_(Resaved(units)) {}

  void Add(const std::string& row, const std::string& column, double seconds);
  void Time(const std::string& row, const std::string& column, absl::FunctionRef<void()> job);

  // Between rounds of jobs.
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
