// What most tests need.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// A failure ends the test with its message.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <class T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// "CODE: message", to match against.
template <class T>
std::string Outcome(const absl::StatusOr<T>& result) {
  return result.status().ToString();
}

// A new folder, removed with this object.
class TempDir {
 public:
  TempDir();
  ~TempDir();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  // Each creates the folders on the way, and returns the file's path.
  fs::path Write(const fs::path& name, std::string_view contents) const;
  fs::path Copy(const fs::path& from, const fs::path& name) const;

 private:
  fs::path path_;
};

// An environment variable, for as long as this object lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value);
  ~Setting();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// "train", "revisit" and "new" are data sets, and "models" holds version 1, trained on the first.
fs::path Rooms(const fs::path& name);
fs::path RoomPhoto();  // Of a room that the model has not seen.
fs::path SourceFile(const fs::path& name);
fs::path Program(const fs::path& name);

std::string Encoded(const std::string& extension, const cv::Mat& image,
                    const std::vector<int>& options = {});

// `jpeg` with an EXIF block of 16-bit tags.
std::string WithExif(const std::string& jpeg, int orientation, int focal_length_35mm = 0);

cv::Mat Noise(cv::Size size, int type, int seed, double low = 0, double high = 256);

inline double LargestDifference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_INF);
}

// Runs `test` once for each instruction set that is built and that this CPU has.
void OnEveryInstructionSet(const std::function<void()>& test);

}  // namespace fathom
