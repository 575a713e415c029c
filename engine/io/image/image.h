// Decodes image files to upright sRGB pixels.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/given_camera.h"
#include "engine/base/status.h"
#include "engine/io/image/exif.h"

namespace fathom {

inline constexpr int64_t kDefaultMaxPixels = 256'000'000;

struct DecodeOptions {
  // The limit is checked against the header, before any pixel is decoded.
  int64_t max_pixels = kDefaultMaxPixels;
  // A decoder may save time by downscaling, but not below this size. Empty means full resolution.
  cv::Size enough;
  int64_t enough_pixels = 0;  // Downscaling also keeps at least this many pixels.
};

struct Image {
  cv::Mat3b pixels;  // Upright BGR in sRGB, perhaps downscaled, and composited over grey.
  Camera camera;
  Exif exif;
  std::string lens_doubt;  // Says why, if the camera's source is CameraSource::kUntrustedExif.
  int frames = 1;          // An animation has several, and `pixels` show the first.

  // Returns the upright size before any downscaling.
  cv::Size size() const { return camera.size; }
};

// Returns `image` with the given camera, if there is one. It must fit the image's size.
Image WithCamera(Image image, const GivenCamera& given);

// Reads JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP, told apart by content. Anything else, or a
// damaged or over-large file, is INVALID_ARGUMENT with the cause.
absl::StatusOr<Image> DecodeImage(std::string_view bytes, const DecodeOptions& options = {});

// Returns whether `path` has an image extension. The file is not opened.
bool HasImageExtension(const std::filesystem::path& path);

// Returns the files that have an image extension or an image signature. A file without an image
// extension is dropped if its name makes it a copy of an image in the list, as a.jpg.bak,
// a.jpg_original and the camera raw a.dng are of a.jpg.
std::vector<std::filesystem::path> ImagesAmong(std::vector<std::filesystem::path> files);

}  // namespace fathom
