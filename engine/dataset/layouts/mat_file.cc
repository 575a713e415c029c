#include "engine/dataset/layouts/mat_file.h"

#include <fstream>
#include <map>

#include <matio.h>

#include "engine/base/bytes.h"
#include "engine/io/image/header.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

std::mutex matio_mutex;

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

Variable Read(mat_t* file, const char* name, decltype(&Mat_VarRead) read) {
  return {file != nullptr ? read(file, name) : nullptr, Mat_VarFree};
}

// Detects a truncated version 5 file, which matio would read without an error. After the header,
// each variable consists of its type, its length and its bytes.
bool IsTruncated(const fs::path& path) {
  constexpr int64_t kHeaderBytes = 128;
  std::ifstream file(path, std::ios::binary);
  std::string tag(8, '\0');
  file.seekg(kHeaderBytes - 2).read(tag.data(), 2);
  const std::endian order = tag.starts_with("IM") ? std::endian::little : std::endian::big;
  int64_t end = kHeaderBytes;
  while (file.seekg(end).read(tag.data(), 8)) end += int64_t{8} + ReadUint32(tag, 4, order);
  return end > fs::file_size(path);
}

}  // namespace

MatFile::MatFile(const fs::path& path) : lock_(matio_mutex) {
  Mat_LogInitFunc("fathom", [](int, const char*) {});
  file_ = Mat_Open(path.c_str(), MAT_ACC_RDONLY);
  if (file_ != nullptr && Mat_GetVersion(file_) == MAT_FT_MAT5 && IsTruncated(path))
    Mat_Close(std::exchange(file_, nullptr));
}

MatFile::~MatFile() {
  if (file_ != nullptr) Mat_Close(file_);
}

std::vector<size_t> MatFile::Shape(const char* name) const {
  const Variable variable = Read(file_, name, Mat_VarReadInfo);
  if (variable == nullptr || variable->dims == nullptr) return {};
  return {variable->dims, variable->dims + variable->rank};
}

absl::StatusOr<cv::Mat> MatFile::Plane(const char* name, std::vector<int> further) const {
  static const std::map<matio_classes, int> kTypes = {
      {MAT_C_DOUBLE, CV_64F}, {MAT_C_SINGLE, CV_32F}, {MAT_C_UINT8, CV_8U},
      {MAT_C_UINT16, CV_16U}, {MAT_C_INT16, CV_16S},  {MAT_C_INT32, CV_32S}};
  absl::Status unreadable = absl::InvalidArgumentError(
      absl::StrCat("damaged or truncated, or no MATLAB file with the array '", name, "'"));
  const Variable variable = Read(file_, name, Mat_VarReadInfo);
  if (variable == nullptr || variable->rank < 2 || variable->isComplex ||
      !kTypes.contains(variable->class_type))
    return unreadable;
  RETURN_IF_ERROR(CheckPixelCount(variable->dims[1], variable->dims[0], kDefaultMaxPixels));
  std::vector<int> start = std::move(further);
  start.insert(start.begin(), {0, 0});
  // MATLAB drops a last dimension of 1.
  while (std::ssize(start) > variable->rank && start.back() == 0) start.pop_back();
  if (std::ssize(start) != variable->rank) return unreadable;
  for (int i = 0; i < variable->rank; ++i) {
    if (start[i] < 0 || std::cmp_greater_equal(start[i], variable->dims[i])) return unreadable;
  }
  const std::vector<int> stride(start.size(), 1);
  std::vector<int> count = stride;
  std::copy_n(variable->dims, 2, count.begin());
  const cv::Mat columns = cv::Mat::zeros(count[1], count[0], kTypes.at(variable->class_type));
  if (Mat_VarReadData(file_, variable.get(), columns.data, start.data(), stride.data(),
                      count.data()) != 0)
    return unreadable;
  return cv::Mat(columns.t());
}

std::vector<std::string> MatFile::Strings(const char* name) const {
  const Variable cells = Read(file_, name, Mat_VarRead);
  std::vector<std::string> strings;
  if (cells == nullptr || cells->class_type != MAT_C_CELL) return strings;
  while (const matvar_t* cell = Mat_VarGetCell(cells.get(), strings.size())) {
    std::string& text = strings.emplace_back();
    if (cell->class_type == MAT_C_CHAR && cell->data != nullptr)
      text.assign(static_cast<const char*>(cell->data), cell->nbytes);
    std::erase(text, '\0');  // The text is ASCII, stored in one or two bytes per character.
  }
  return strings;
}

}  // namespace fathom
