// Median times, in milliseconds and in decodes.
#pragma once

#include <chrono>
#include <iostream>
#include <map>

#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/base/files.h"
#include "engine/base/statistics.h"
#include "engine/formats/buffer.h"
#include "engine/simd/resize.h"

namespace fathom {

inline constexpr std::string_view kUnit = "one decode";

class Timings {
 public:
  void Add(std::string_view name, double seconds) {
    std::vector<double>& samples = samples_[std::string(name)];
    if (samples.empty()) order_.emplace_back(name);
    samples.push_back(seconds);
  }

  template <class Job>
  static double Time(const Job& job) {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void Print() const {
    const double unit = Quantile(samples_.at(std::string(kUnit)), 0.5);
    std::cout << absl::StrFormat("%-44s %6s %8s %8s\n", "", "runs", "ms", "decodes");
    for (const std::string& name : order_) {
      const double median = Quantile(samples_.at(name), 0.5);
      std::cout << absl::StrFormat("%-44s %6d %8.2f %8.2f\n", name, samples_.at(name).size(),
                                   median * 1e3, median / unit);
    }
  }

 private:
  std::vector<std::string> order_;
  std::map<std::string, std::vector<double>> samples_;
};

// As cv::imencode saves them by default, after resizing to `width` unless that is 0.
inline absl::StatusOr<std::vector<std::string>> Resaved(const fs::path& folder, int count,
                                                        int width) {
  std::vector<fs::path> files = ListFiles(folder).files;
  if (files.empty()) return absl::NotFoundError(folder.string() + " holds no images");
  files.resize(std::min<size_t>(files.size(), count));
  std::vector<std::string> images;
  for (const fs::path& file : files) {
    cv::Mat3b image = cv::imread(file);
    if (width > 0) image = ResizeImage(image, {width, image.rows * width / image.cols});
    std::vector<uint8_t> bytes;
    cv::imencode(".jpg", image, bytes);
    images.emplace_back(bytes.begin(), bytes.end());
  }
  return images;
}

inline double TimeDecode(const std::string& image) {
  return Timings::Time([&] { cv::imdecode(AsBuffer(image), cv::IMREAD_COLOR); });
}

}  // namespace fathom
