#include "engine/decode/header.h"

#include <algorithm>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <tiffio.h>
#include <webp/decode.h>

#include "engine/decode/jpeg.h"
#include "engine/decode/png.h"
#include "engine/formats/buffer.h"

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

Header PngHeader(std::string_view bytes) {
  return {"PNG", ReadUint32(bytes, 16, std::endian::big), ReadUint32(bytes, 20, std::endian::big)};
}

Header BmpHeader(std::string_view bytes) {
  const auto field = [&](int offset) -> int64_t {
    return static_cast<int32_t>(ReadUint32(bytes, offset, std::endian::little));
  };
  constexpr int kOs2HeaderBytes = 12;
  if (field(14) == kOs2HeaderBytes) return {"BMP", field(18) & 0xffff, field(20) & 0xffff};
  return {"BMP", field(18), std::abs(field(22))};  // A negative height means top-down rows.
}

Header WebpHeader(std::string_view bytes) {
  int width = 0;
  int height = 0;
  WebPGetInfo(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &width, &height);
  return {"WebP", width, height};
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

Header TiffHeader(std::string_view bytes) {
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
  if (static_cast<double>(tile_width) * tile_height > largest_tile) return {"TIFF"};
  return {"TIFF", width, height};
}

}  // namespace

absl::StatusOr<Header> ReadHeader(std::string_view bytes) {
  Header header;
  if (IsJpeg(bytes)) {
    const cv::Size size = JpegSize(bytes);
    header = {"JPEG", size.width, size.height};
  } else if (IsPng(bytes)) {
    header = PngHeader(bytes);
  } else if (bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP")) {
    header = WebpHeader(bytes);
  } else if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv) ||
             bytes.starts_with("II+\0"sv) || bytes.starts_with("MM\0+"sv)) {
    header = TiffHeader(bytes);
  } else if (bytes.starts_with("BM")) {
    header = BmpHeader(bytes);
  } else {
    return absl::InvalidArgumentError("not a JPEG, PNG, WebP, TIFF or BMP image");
  }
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
