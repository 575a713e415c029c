// The formats of images: which one a file has, what it says of its size, and its decoder.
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

// By its first bytes: JPEG, PNG, WebP, HEIC or AVIF, TIFF, GIF or BMP. Empty for anything else.
std::string_view FormatOf(std::string_view bytes);

absl::StatusOr<Header> ReadHeader(std::string_view bytes);

// A library may throw.
absl::StatusOr<Raster> DecodeRaster(std::string_view bytes, const DecodeOptions& options);

// A file of one of those formats, as OpenCV may safely be given it: `bytes`, or a part in `copy`.
absl::StatusOr<std::string_view> Screened(std::string_view bytes, int64_t max_pixels,
                                          std::string& copy);

absl::Status CheckPixelCount(int64_t width, int64_t height, int64_t max_pixels);

}  // namespace fathom
