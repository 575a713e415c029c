#include "engine/decode/header.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <tiffio.h>
#include <webp/decode.h>

#include "engine/decode/heif.h"
#include "engine/decode/jpeg.h"
#include "engine/decode/png.h"
#include "engine/formats/buffer.h"

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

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

struct TiffSource {
  std::string_view bytes;
  uint64_t position = 0;
};

TIFF* OpenTiff(TiffSource& from, TIFFOpenOptions* options) {
  const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
    auto& source = *static_cast<TiffSource*>(handle);
    if (source.position >= source.bytes.size()) return 0;
    const size_t copied = source.bytes.copy(static_cast<char*>(to), size, source.position);
    source.position += copied;
    return copied;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    auto& source = *static_cast<TiffSource*>(handle);
    if (whence == SEEK_CUR) offset += source.position;
    if (whence == SEEK_END) offset += source.bytes.size();
    return source.position = offset;
  };
  const auto size = [](thandle_t handle) -> toff_t {
    return static_cast<TiffSource*>(handle)->bytes.size();
  };
  return TIFFClientOpenExt(
      "image", "r", &from, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; }, seek,
      [](thandle_t) { return 0; }, size, nullptr, nullptr, options);
}

cv::Size2l TiffSize(std::string_view bytes) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  const absl::Cleanup free_options = [options] { TIFFOpenOptionsFree(options); };
  const auto silent = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options, silent, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options, silent, nullptr);
  TiffSource source{bytes};
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t tile_width = 0;
  uint32_t tile_height = 0;
  if (TIFF* tiff = OpenTiff(source, options)) {
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &tile_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &tile_height);
    TIFFClose(tiff);
  }
  // A tile is decoded whole, however little of it the image covers.
  const double largest_tile = std::max(2.0 * width * height, 2048.0 * 2048);
  if (static_cast<double>(tile_width) * tile_height > largest_tile) return {};
  return {width, height};
}

bool IsWebp(std::string_view bytes) {
  return bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP");
}

bool IsTiff(std::string_view bytes) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            bytes.substr(0, 4)) > 0;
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
    {"TIFF", IsTiff, TiffSize},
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

absl::Status CheckPixelCount(int64_t width, int64_t height, int64_t max_pixels) {
  if (static_cast<double>(width) * height <= max_pixels) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the image is %dx%d, over the limit of %g megapixels", width, height, max_pixels / 1e6));
}

}  // namespace fathom
