#include "engine/io/bag/ros_images.h"

#include <map>

#include <absl/strings/match.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/base/bytes.h"
#include "engine/io/bag/cursor.h"
#include "engine/io/formats/encode.h"
#include "engine/io/image/header.h"

namespace fathom {
namespace {

// A compressed image's format is "ENCODING; CODEC...", or else the codec alone.
std::string_view PixelEncoding(const RosImage& image) {
  return image.encoding.substr(0, image.encoding.find(';'));
}

absl::Status CheckRosSize(uint32_t width, uint32_t height, int64_t max_pixels) {
  if (width == 0 || height == 0) return absl::InvalidArgumentError("it has no pixels");
  return CheckPixelCount(width, height, max_pixels);
}

absl::StatusOr<cv::Mat> RawValues(const RosImage& image, int type) {
  RETURN_IF_ERROR(CheckRosSize(image.width, image.height, kDefaultMaxPixels));
  const uint64_t used_bytes = uint64_t{image.width} * CV_ELEM_SIZE(type);
  if (image.row_bytes < used_bytes || image.data.size() < uint64_t{image.row_bytes} * image.height)
    return absl::InvalidArgumentError("damaged or truncated");
  cv::Mat values(image.height, image.width, type);
  for (int y = 0; y < values.rows; ++y)
    std::memcpy(values.ptr(y), &image.data[uint64_t{image.row_bytes} * y], used_bytes);
  const size_t sample_bytes = values.elemSize1();
  for (uint8_t* at = values.data; image.big_endian && at < values.dataend; at += sample_bytes)
    std::reverse(at, at + sample_bytes);
  return values;
}

// RVL (Wilson, 2017) alternates a count of zeros with a count of measurements, each of which is a
// zigzag-coded difference from the last. A number is groups of three bits, the lowest first, in
// nibbles whose top bit says that another follows. 32-bit words hold the nibbles from the top down.
absl::StatusOr<cv::Mat> DecodeRvl(Cursor words, int64_t max_pixels) {
  const auto width = words.Read<uint32_t>();
  const auto height = words.Read<uint32_t>();
  RETURN_IF_ERROR(CheckRosSize(width, height, max_pixels));
  uint32_t word = 0;
  int nibbles_left = 0;
  const auto next_number = [&] {
    uint32_t number = 0;
    for (int shift = 0; shift < 32; shift += 3) {
      if (nibbles_left == 0) {
        word = words.Read<uint32_t>();
        nibbles_left = 8;
      }
      const uint32_t nibble = word >> (4 * --nibbles_left);
      number |= (nibble & 7) << shift;
      if ((nibble & 8) == 0) break;
    }
    return number;
  };
  cv::Mat1w values = cv::Mat1w::zeros(height, width);
  uint16_t value = 0;
  for (uint64_t at = 0; at < values.total();) {
    at += next_number();
    const uint64_t end = at + next_number();
    if (end > values.total()) return absl::InvalidArgumentError("damaged RVL");
    for (; at < end; ++at) {
      const uint32_t zigzag = next_number();
      values[0][at] = value += (zigzag >> 1) ^ -(zigzag & 1);
    }
  }
  return values;
}

absl::StatusOr<cv::Mat> DecodeDepthPng(std::string_view png, int64_t max_pixels) {
  std::string copy;
  ASSIGN_OR_RETURN(png, SanitiseForOpenCv(png, max_pixels, copy));
  cv::Mat values = cv::imdecode(AsBuffer(png), cv::IMREAD_UNCHANGED);
  if (values.type() != CV_16U) return absl::InvalidArgumentError("damaged, or not a 16-bit PNG");
  return values;
}

// compressedDepth starts with a 32-bit kind and two floats, A and B. It stores float depth as
// A / depth + B, with 0 for no measurement.
absl::StatusOr<cv::Mat> DecodeCompressedDepth(const RosImage& image, int64_t max_pixels) {
  if (!FormatOf(image.data).empty()) return DecodeDepthPng(image.data, max_pixels);
  Cursor fields(image.data);
  fields.Read<int32_t>();
  const auto a = fields.Read<float>();
  const auto b = fields.Read<float>();
  ASSIGN_OR_RETURN(cv::Mat stored, absl::StrContains(image.encoding, "rvl")
                                       ? DecodeRvl(fields, max_pixels)
                                       : DecodeDepthPng(fields.rest(), max_pixels));
  if (PixelEncoding(image) != "32FC1") return stored;
  cv::Mat1f metres(stored);
  for (float& value : metres) value = value > 0 ? a / (value - b) : 0;
  return metres;
}

}  // namespace

RosContent RosContentOf(const RosImage& image, std::string_view topic) {
  const std::string_view encoding = PixelEncoding(image);
  if (encoding == "16UC1" || encoding == "32FC1" ||
      absl::StrContains(image.encoding, "compressedDepth") ||
      (encoding == "mono16" && absl::StrContainsIgnoreCase(topic, "depth")))
    return RosContent::kDepth;
  return encoding.starts_with("mono") || encoding == "8UC1" ? RosContent::kGrey
                                                            : RosContent::kColour;
}

absl::StatusOr<std::string> RosImageFile(const RosImage& image) {
  if (image.compressed) return std::string(image.data);
  // Each encoding has the type of its values, and their conversion to BGR.
  static const std::map<std::string_view, std::pair<int, std::optional<int>>> kEncodings = {
      {"bgr8", {CV_8UC3, {}}},
      {"8UC3", {CV_8UC3, {}}},
      {"rgb8", {CV_8UC3, cv::COLOR_RGB2BGR}},
      {"bgra8", {CV_8UC4, cv::COLOR_BGRA2BGR}},
      {"8UC4", {CV_8UC4, cv::COLOR_BGRA2BGR}},
      {"rgba8", {CV_8UC4, cv::COLOR_RGBA2BGR}},
      {"mono8", {CV_8U, cv::COLOR_GRAY2BGR}},
      {"8UC1", {CV_8U, cv::COLOR_GRAY2BGR}},
      {"uyvy", {CV_8UC2, cv::COLOR_YUV2BGR_UYVY}},
      {"yuv422", {CV_8UC2, cv::COLOR_YUV2BGR_UYVY}},
      {"yuyv", {CV_8UC2, cv::COLOR_YUV2BGR_YUYV}},
      {"yuv422_yuy2", {CV_8UC2, cv::COLOR_YUV2BGR_YUYV}},
      {"bayer_rggb8", {CV_8U, cv::COLOR_BayerRGGB2BGR}},
      {"bayer_bggr8", {CV_8U, cv::COLOR_BayerBGGR2BGR}},
      {"bayer_gbrg8", {CV_8U, cv::COLOR_BayerGBRG2BGR}},
      {"bayer_grbg8", {CV_8U, cv::COLOR_BayerGRBG2BGR}}};
  const auto found = kEncodings.find(image.encoding);
  if (found == kEncodings.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its encoding is '", image.encoding, "', and not 8-bit RGB, grey, Bayer or YUV 4:2:2"));
  }
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<std::string> {
    const auto& [type, to_bgr] = found->second;
    ASSIGN_OR_RETURN(cv::Mat pixels, RawValues(image, type));
    if (to_bgr) cv::cvtColor(pixels, pixels, *to_bgr);
    return EncodeImage(".bmp", pixels);
  });
}

absl::StatusOr<cv::Mat> RosDepthValues(const RosImage& image, int64_t max_pixels) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<cv::Mat> {
    if (image.compressed) return DecodeCompressedDepth(image, max_pixels);
    if (image.encoding == "32FC1") return RawValues(image, CV_32F);
    if (image.encoding == "16UC1" || image.encoding == "mono16") return RawValues(image, CV_16U);
    return absl::InvalidArgumentError(
        absl::StrCat("its encoding is '", image.encoding, "', and depth is 16UC1 or 32FC1"));
  });
}

}  // namespace fathom
