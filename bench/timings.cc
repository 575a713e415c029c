#include "bench/timings.h"

#include <algorithm>
#include <chrono>
#include <iostream>

#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/base/bytes.h"
#include "engine/base/statistics.h"
#include "engine/io/formats/encode.h"

namespace fathom {

double SecondsOf(absl::FunctionRef<void()> job) {
  const auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<std::string> ReencodedJpegs(const fs::path& folder, size_t count) {
  std::vector<std::string> images;
  for (const fs::path& file : ListFiles(folder).files) {
    if (images.size() < count) images.push_back(EncodeImage(".jpg", cv::imread(file)).value());
  }
  if (images.empty()) throw std::runtime_error(folder.string() + " holds no images");
  return images;
}

void Timings::Add(const std::string& row, const std::string& column, double seconds) {
  if (std::ranges::count(rows_, row) == 0) rows_.push_back(row);
  if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
  samples_[{row, column}].push_back(seconds);
}

void Timings::Time(const std::string& row, const std::string& column,
                   absl::FunctionRef<void()> job) {
  Add(row, column, SecondsOf(job));
}

void Timings::TimeDecodes(int count) {
  for (int i = 0; i < count; ++i) {
    const std::string& image = units_[decodes_.size() % units_.size()];
    decodes_.push_back(SecondsOf([&] { cv::imdecode(AsBuffer(image), cv::IMREAD_COLOR); }));
  }
}

void Timings::Print() {
  TimeDecodes(units_.size() - decodes_.size() % units_.size());  // Each counts equally.
  const double unit = Quantile(decodes_, 0.5);
  std::cout << absl::StrFormat("| ms (decodes of %.2f ms) |", 1e3 * unit);
  for (const std::string& column : columns_) std::cout << " " << column << " |";
  for (const std::string& row : rows_) {
    std::cout << "\n| " << row << " |";
    for (const std::string& column : columns_) {
      if (const auto found = samples_.find({row, column}); found != samples_.end()) {
        const double median = Quantile(found->second, 0.5);
        std::cout << absl::StrFormat(" %.4g (%.4g)", 1e3 * median, median / unit);
      }
      std::cout << " |";
    }
  }
  std::cout << "\n\n" << std::flush;
  decodes_.clear();
  rows_.clear();
  columns_.clear();
  samples_.clear();
}

}  // namespace fathom
