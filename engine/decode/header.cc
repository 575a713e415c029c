#include "engine/decode/header.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <absl/strings/str_format.h>
#include <webp/decode.h>

#include "engine/decode/heif.h"
#include "engine/decode/jpeg.h"
#include "engine/decode/png.h"
#include "engine/decode/tiff.h"
#include "engine/formats/buffer.h"

namespace fathom {
namespace {

cv::Size2l PngSize(std::string_view bytes) {
  return {ReadUint32(bytes, 16, std::endian::big), ReadUint32(bytes, 20, std::endian::big)};
}

cv::Size2l BmpSize(std::string_view bytes) {
  const auto field = [&](int offset) -> int64_t {
    return static_cast<int32_t>(ReadUint32(bytes, offset, std::endian::little));
  };
  constexpr int kOs2HeaderBytes = 12;
  if (field(14) == kOs2HeaderBytes) return {field(18) & 0xffff, field(20) & 0xffff};
  return {field(18), std::abs(field(22))};  // A negative height means top-down rows.
}

cv::Size2l WebpSize(std::string_view bytes) {
  int width = 0;
  int height = 0;
  WebPGetInfo(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &width, &height);
  return {width, height};
}

bool IsWebp(std::string_view bytes) {
  return bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP");
}

struct Format {
  std::string_view name;
  bool (*begins)(std::string_view);
  cv::Size2l (*size)(std::string_view);
};

constexpr auto kFormats = std::to_array<Format>({
    {"JPEG", IsJpeg, [](std::string_view bytes) -> cv::Size2l { return JpegSize(bytes); }},
    {"PNG", IsPng, PngSize},
    {"WebP", IsWebp, WebpSize},
    {"HEIC or AVIF", IsHeif, [](std::string_view bytes) -> cv::Size2l { return HeifSize(bytes); }},
    {"TIFF", IsTiff, [](std::string_view bytes) { return ReadTiffHeader(bytes).size; }},
    {"BMP", [](std::string_view bytes) { return bytes.starts_with("BM"); }, BmpSize},
});

const Format* Find(std::string_view bytes) {
  const auto* found =
      std::ranges::find_if(kFormats, [&](const Format& format) { return format.begins(bytes); });
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

std::string_view FormatOf(std::string_view bytes) {
  const Format* format = Find(bytes);
  return format != nullptr ? format->name : "";
}

absl::StatusOr<Header> ReadHeader(std::string_view bytes) {
  const Format* format = Find(bytes);
  if (format == nullptr)
    return absl::InvalidArgumentError("not a JPEG, PNG, WebP, HEIC, AVIF, TIFF or BMP image");
  const cv::Size2l size = format->size(bytes);
  Header header{format->name, size.width, size.height};
  if (header.width <= 0 || header.height <= 0) {
    return absl::InvalidArgumentError(absl::StrCat("damaged or truncated ", header.format));
  }
  return header;
}

absl::StatusOr<std::string_view> Screened(std::string_view bytes, int64_t max_pixels,
                                          std::string& copy) {
  ASSIGN_OR_RETURN(const Header header, ReadHeader(bytes));
  RETURN_IF_ERROR(CheckPixelCount(header.width, header.height, max_pixels));
  if (!IsPng(bytes)) return bytes;
  ASSIGN_OR_RETURN(copy, EssentialPng(bytes));
  return copy;
}

absl::Status CheckPixelCount(int64_t width, int64_t height, int64_t max_pixels) {
  if (static_cast<double>(width) * height <= max_pixels) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the image is %dx%d, over the limit of %g megapixels", width, height, max_pixels / 1e6));
}

}  // namespace fathom
