#include "engine/io/formats/exr.h"

#include <cstdint>

#include <absl/strings/str_cat.h>

#include "engine/base/bytes.h"

namespace fathom {
namespace {

// The format is little-endian, as are the machines that Fathom runs on.
template <class T>
std::string Packed(std::initializer_list<T> values) {
  return std::string(BytesOf(values.begin(), values.size()));
}

std::string ExrHeader(cv::Size size) {
  constexpr int32_t kMagic = 20000630;
  constexpr int32_t kVersion = 2;
  constexpr int32_t kFloat = 2;
  const std::string zero(1, '\0');
  const std::string window = Packed({0, 0, size.width - 1, size.height - 1});
  std::string header = Packed({kMagic, kVersion});
  const auto add = [&](const char* name, const char* type, const std::string& value) {
    absl::StrAppend(&header, name, zero, type, zero, Packed({static_cast<int32_t>(value.size())}),
                    value);
  };
  add("channels", "chlist", "Y" + zero + Packed({kFloat, 0, 1, 1}) + zero);
  add("compression", "compression", zero);
  add("dataWindow", "box2i", window);
  add("displayWindow", "box2i", window);
  add("lineOrder", "lineOrder", zero);
  add("pixelAspectRatio", "float", Packed({1.0f}));
  add("screenWindowCenter", "v2f", Packed({0.0f, 0.0f}));
  add("screenWindowWidth", "float", Packed({1.0f}));
  return header + zero;
}

}  // namespace

// The header is followed by a table of row offsets, and then by each row's number, length and data.
std::string EncodeExr(const cv::Mat1f& values) {
  std::string file = ExrHeader(values.size());
  const int32_t row_bytes = values.cols * sizeof(float);
  const uint64_t first = file.size() + values.rows * sizeof(uint64_t);
  const uint64_t stride = 2 * sizeof(int32_t) + row_bytes;
  file.reserve(first + values.rows * stride);
  for (int y = 0; y < values.rows; ++y) file += Packed({first + y * stride});
  for (int y = 0; y < values.rows; ++y)
    file.append(Packed({y, row_bytes})).append(BytesOf(values[y], values.cols));
  return file;
}

}  // namespace fathom
