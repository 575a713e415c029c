#include "tests/support/support.h"

#include <cstdlib>

#include <hwy/targets.h>
#include <opencv2/imgcodecs.hpp>

#include "engine/base/environment.h"

namespace fathom {

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "fathom-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) Must(SystemError(pattern));
  path_ = pattern;
}

TempDir::~TempDir() { fs::remove_all(path_); }

fs::path TempDir::Write(const fs::path& name, std::string_view contents) const {
  Must(CreateFolders((path_ / name).parent_path()));
  Must(WriteFile(path_ / name, contents));
  return path_ / name;
}

fs::path TempDir::Copy(const fs::path& from, const fs::path& name) const {
  Must(CreateFolders((path_ / name).parent_path()));
  fs::copy(from, path_ / name, fs::copy_options::recursive);
  return path_ / name;
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile.
Setting::Setting(const char* name, const std::string& value)
    : name_(name), before_(Environment(name)) {
  setenv(name, value.c_str(), /*replace=*/1);
}

Setting::~Setting() { before_ ? setenv(name_, before_->c_str(), /*replace=*/1) : unsetenv(name_); }
// NOLINTEND(concurrency-mt-unsafe)

fs::path Rooms(const fs::path& name) { return FATHOM_ROOMS / name; }
fs::path RoomPhoto() { return Rooms("new/rgb/room00500_000.jpg"); }
fs::path SourceFile(const fs::path& name) { return FATHOM_SOURCE / name; }
fs::path Program(const fs::path& name) { return FATHOM_BIN / name; }

std::string Encoded(const std::string& extension, const cv::Mat& image,
                    const std::vector<int>& options) {
  std::vector<uint8_t> bytes;
  cv::imencode(extension, image, bytes, options);
  return {bytes.begin(), bytes.end()};
}

std::string WithExif(const std::string& jpeg, int orientation, int focal_length_35mm) {
  const auto words = [](std::initializer_list<int> values) {
    std::string bytes;
    for (const int value : values)
      bytes += {static_cast<char>(value >> 8), static_cast<char>(value)};
    return bytes;
  };
  // A big-endian TIFF header, then the main directory and the EXIF one: a tag is its number, type,
  // count and value.
  const std::string block =
      std::string("Exif\0\0MM", 8) + words({42, 0, 8}) +
      words({2, 0x0112, 3, 0, 1, orientation, 0, 0x8769, 4, 0, 1, 0, 38, 0, 0}) +
      words({1, 0xa405, 3, 0, 1, focal_length_35mm, 0, 0, 0});
  return jpeg.substr(0, 2) + words({0xffe1, static_cast<int>(block.size() + 2)}) + block +
         jpeg.substr(2);
}

cv::Mat Noise(cv::Size size, int type, int seed, double low, double high) {
  cv::Mat noise(size, type);
  cv::RNG(seed + 1).fill(noise, cv::RNG::UNIFORM, low, high);
  return noise;
}

void OnEveryInstructionSet(const std::function<void()>& test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace fathom
