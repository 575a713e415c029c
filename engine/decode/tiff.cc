#include "engine/decode/tiff.h"

#include <algorithm>
#include <array>

#include <absl/cleanup/cleanup.h>
#include <tiffio.h>

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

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

uint32_t Field(TIFF* tiff, uint32_t tag) {
  uint32_t value = 0;
  TIFFGetField(tiff, tag, &value);
  return value;
}

// OpenCV would pass over a strip that is missing, and allocate a tile however little of it the
// image covers.
bool IsSound(TIFF* tiff, cv::Size2l size, uint64_t file_bytes) {
  const double tile = 1.0 * Field(tiff, TIFFTAG_TILEWIDTH) * Field(tiff, TIFFTAG_TILELENGTH);
  const uint32_t pieces = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  if (tile > std::max(2.0 * size.width * size.height, 2048.0 * 2048) || pieces > file_bytes)
    return false;
  for (uint32_t i = 0; i < pieces; ++i) {
    const uint64_t start = TIFFGetStrileOffset(tiff, i);
    if (start > file_bytes || TIFFGetStrileByteCount(tiff, i) > file_bytes - start) return false;
  }
  return true;
}

}  // namespace

TiffHeader ReadTiffHeader(std::string_view bytes) {
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  const absl::Cleanup free_options = [options] { TIFFOpenOptionsFree(options); };
  const auto silent = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options, silent, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options, silent, nullptr);
  TiffSource source{bytes};
  TIFF* tiff = OpenTiff(source, options);
  if (tiff == nullptr) return {};
  const absl::Cleanup close = [tiff] { TIFFClose(tiff); };
  TiffHeader header{{Field(tiff, TIFFTAG_IMAGEWIDTH), Field(tiff, TIFFTAG_IMAGELENGTH)}};
  TIFFGetField(tiff, TIFFTAG_ORIENTATION, &header.orientation);
  return IsSound(tiff, header.size, bytes.size()) ? header : TiffHeader();
}

}  // namespace fathom
