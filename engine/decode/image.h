// Bytes to upright pixels.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "engine/decode/exif.h"

namespace fathom {

inline constexpr int64_t kDefaultMaxPixels = 256'000'000;

struct DecodeOptions {
  // Checked from the header, before any pixel is decoded.
  int64_t max_pixels = kDefaultMaxPixels;
  // A decoder may save time by returning fewer pixels, down to this size. Empty asks for all.
  cv::Size enough;
  int64_t enough_pixels = 0;  // And down to this many.
};

struct Image {
  cv::Mat3b pixels;  // BGR in sRGB, upright, perhaps reduced. What was transparent is grey.
  cv::Size size;     // Upright, before any reduction.
  Exif exif;
  double focal_pixels = 0;  // The focal length at `size`; 0 if unknown.
  // Why the lens that EXIF gives is not trusted, as a clause. Empty if it is, or if EXIF has none.
  std::string lens_doubt;
  int frames = 1;  // In its file, such as an animation. The pixels are those of the first.
  // The width of any bars that were cropped off its sides. A field of view spans them too.
  int bar_columns = 0;
};

// Reads JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP, told apart by content. Anything else, or a
// damaged or over-large file, is INVALID_ARGUMENT with the cause.
absl::StatusOr<Image> DecodeImage(std::string_view bytes, const DecodeOptions& options = {});

// Whether a file's name says that it is a picture, readable or not.
bool HasImageExtension(const std::filesystem::path& path);

// Those, and files that are pictures by their first bytes, unless they are named as copies of the
// others (a.jpg.bak, a.jpg_original, or the camera raw a.dng).
std::vector<std::filesystem::path> ImagesAmong(std::vector<std::filesystem::path> files);

}  // namespace fathom
