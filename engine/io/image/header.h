// Detects an image file's format, reads its size, and calls its decoder. The header parsing is our
// own because OpenCV can't report a size without decoding, and the pixel limit must be checked
// before any memory is allocated for pixels.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

struct Header {
  std::string_view format;
  int64_t width = 0;
  int64_t height = 0;
};

// Names the format from the file's signature: JPEG, PNG, WebP, HEIC or AVIF, TIFF, GIF or BMP.
// Returns an empty string for anything else.
std::string_view FormatOf(std::string_view bytes);

absl::StatusOr<Header> ReadHeader(std::string_view bytes);

// Checks the pixel limit and decodes the file. The codec libraries may throw.
absl::StatusOr<Raster> DecodeRaster(std::string_view bytes, const DecodeOptions& options);

// Checks the header and the pixel limit, and returns bytes that are safe to pass to OpenCV. They
// are `bytes` itself or, for a PNG, its essential chunks, which are stored in `copy`.
absl::StatusOr<std::string_view> SanitiseForOpenCv(std::string_view bytes, int64_t max_pixels,
                                                   std::string& copy);

absl::Status CheckPixelCount(int64_t width, int64_t height, int64_t max_pixels);

}  // namespace fathom
