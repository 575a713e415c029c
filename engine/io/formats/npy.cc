#include "engine/io/formats/npy.h"

#include <cstring>
#include <map>
#include <regex>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace fathom {
namespace {

// The preamble holds the magic string, two version bytes and the header's length.
constexpr size_t kPreambleBytes = 10;

struct Array {
  cv::Size stored_size;  // A transposed array stores its columns as rows.
  int depth;
  bool transposed;
  std::string_view values;
};

absl::StatusOr<Array> ParseArray(std::string_view bytes) {
  static const std::map<std::string, int> kTypes = {
      {"|u1", CV_8U},  {"<u2", CV_16U}, {"<i2", CV_16S}, {"<i4", CV_32S},
      {"<f2", CV_16F}, {"<f4", CV_32F}, {"<f8", CV_64F}};
  static const std::regex kType("'descr': '(...)'");
  static const std::regex kShape(R"('shape': \(([1-9]\d{0,5}), ([1-9]\d{0,5})(, 1)?\))");

  // NumPy writes later versions only for headers over 64 KiB, which a plain array never has.
  if (bytes.size() < kPreambleBytes || bytes[6] != 1) {
    return absl::InvalidArgumentError("damaged, or not version 1 of the npy format");
  }
  uint16_t header_bytes = 0;
  std::memcpy(&header_bytes, &bytes[8], sizeof(header_bytes));
  const std::string header(bytes.substr(kPreambleBytes, header_bytes));
  std::smatch type;
  std::smatch shape;
  if (!std::regex_search(header, type, kType) || !kTypes.contains(type[1]) ||
      !std::regex_search(header, shape, kShape)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the array must be two-dimensional, of floats, uint16, int16 or int32, but is ",
        absl::StripAsciiWhitespace(header)));
  }
  const bool transposed = absl::StrContains(header, "'fortran_order': True");
  const int rows = std::stoi(shape[transposed ? 2 : 1]);
  const int columns = std::stoi(shape[transposed ? 1 : 2]);
  const int depth = kTypes.at(type[1]);
  bytes.remove_prefix(kPreambleBytes + header.size());
  if (bytes.size() != int64_t{rows} * columns * CV_ELEM_SIZE(depth)) {
    return absl::InvalidArgumentError("damaged or truncated npy");
  }
  return Array{{columns, rows}, depth, transposed, bytes};
}

}  // namespace

std::string NpyHeader(cv::Size size) {
  std::string text = absl::StrCat("{'descr': '<f4', 'fortran_order': False, 'shape': (",
                                  size.height, ", ", size.width, "), }");
  constexpr size_t kPaddedBytes = 128 - kPreambleBytes;
  text.resize(kPaddedBytes, ' ');
  text.back() = '\n';
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(kPaddedBytes) + '\0' + text;
}

absl::StatusOr<cv::Size> NpySize(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Array array, ParseArray(bytes));
  const cv::Size size = array.stored_size;
  return array.transposed ? cv::Size(size.height, size.width) : size;
}

absl::StatusOr<cv::Mat> DecodeNpy(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Array array, ParseArray(bytes));
  cv::Mat values(array.stored_size, array.depth);
  std::memcpy(values.data, array.values.data(), array.values.size());
  return array.transposed ? cv::Mat(values.t()) : values;
}

}  // namespace fathom
