#include "engine/io/formats/npy.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <regex>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace fathom {
namespace {

// The preamble holds the magic string, two version bytes and the header's length.
constexpr size_t kPreambleBytes = 10;

// Reads integers of a type that OpenCV lacks.
template <class Stored>
cv::Mat AsInt32(const char* bytes, cv::Size size) {
  cv::Mat1i values(size);
  for (size_t i = 0; i < values.total(); ++i) {
    Stored value;
    std::memcpy(&value, bytes + i * sizeof(value), sizeof(value));
    values[0][i] = static_cast<int>(std::clamp<double>(value, 0, std::numeric_limits<int>::max()));
  }
  return values;
}

using LongDouble = long double;  // NOLINT(google-runtime-float): NumPy's type is the platform's.

cv::Mat FromLongDouble(const char* bytes, cv::Size size) {
  cv::Mat1f values(size);
  for (size_t i = 0; i < values.total(); ++i) {
    LongDouble value = 0;
    std::memcpy(&value, bytes + i * sizeof(value), sizeof(value));
    values[0][i] = std::abs(value) < 1e30 ? static_cast<float>(value) : 0;
  }
  return values;
}

template <int Depth>
cv::Mat Copy(const char* bytes, cv::Size size) {
  cv::Mat values(size, Depth);
  std::memcpy(values.data, bytes, values.total() * values.elemSize());
  return values;
}

using Reader = cv::Mat (*)(const char* bytes, cv::Size size);

struct Array {
  cv::Size stored_size;  // A transposed array stores its columns as rows.
  Reader read;
  int value_bytes;
  bool big_endian;
  bool transposed;
  std::string_view values;
};

absl::StatusOr<Array> ParseArray(std::string_view bytes) {
  static const std::map<std::string, Reader> kTypes = {
      {"u1", Copy<CV_8U>},       {"u2", Copy<CV_16U>},
      {"u4", AsInt32<uint32_t>}, {"u8", AsInt32<uint64_t>},
      {"i1", Copy<CV_8S>},       {"i2", Copy<CV_16S>},
      {"i4", Copy<CV_32S>},      {"i8", AsInt32<int64_t>},
      {"f2", Copy<CV_16F>},      {"f4", Copy<CV_32F>},
      {"f8", Copy<CV_64F>},      {absl::StrCat("f", sizeof(LongDouble)), FromLongDouble}};
  static const std::regex kType(R"('descr': ?'([<>|=])(.\d\d?)')");
  static const std::regex kShape(
      R"('shape': ?\((?:1, ?){0,2}?([1-9]\d{0,5}), ?([1-9]\d{0,5})(?:, ?1)?,? ?\))");

  // Later versions differ only in a 32-bit length. A plain array's header never needs its top half.
  const size_t preamble_bytes = kPreambleBytes + (bytes.size() > 6 && bytes[6] > 1 ? 2 : 0);
  if (bytes.size() < preamble_bytes || bytes[6] < 1 || bytes[6] > 3) {
    return absl::InvalidArgumentError("damaged, or not version 1, 2 or 3 of the npy format");
  }
  uint16_t header_bytes = 0;
  std::memcpy(&header_bytes, &bytes[8], sizeof(header_bytes));
  const std::string header(bytes.substr(preamble_bytes, header_bytes));
  std::smatch type;
  std::smatch shape;
  if (!std::regex_search(header, type, kType) || !kTypes.contains(type[2]) ||
      !std::regex_search(header, shape, kShape)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the array must be two-dimensional, of floats or integers, but is ",
                     absl::StripAsciiWhitespace(header)));
  }
  const bool transposed = absl::StrContains(header, "'fortran_order': True");
  const int rows = std::stoi(shape[transposed ? 2 : 1]);
  const int columns = std::stoi(shape[transposed ? 1 : 2]);
  const int value_bytes = std::stoi(type.str(2).substr(1));
  bytes.remove_prefix(preamble_bytes + header.size());
  if (bytes.size() != int64_t{rows} * columns * value_bytes) {
    return absl::InvalidArgumentError("damaged or truncated npy");
  }
  return Array{{columns, rows}, kTypes.at(type[2]), value_bytes, type[1] == ">", transposed, bytes};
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
  std::string swapped(array.big_endian ? array.values : "");
  for (auto value = swapped.begin(); value != swapped.end(); value += array.value_bytes)
    std::reverse(value, value + array.value_bytes);
  const cv::Mat values =
      array.read(array.big_endian ? swapped.data() : array.values.data(), array.stored_size);
  return array.transposed ? cv::Mat(values.t()) : values;
}

}  // namespace fathom
