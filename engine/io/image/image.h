// Bytes to upright pixels.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core.hpp>

#include "engine/base/camera.h"
#include "engine/base/status.h"
#include "engine/io/image/exif.h"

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
  cv::Mat3b pixels;  // They are upright BGR in sRGB, and perhaps reduced. Transparency became grey.
  Camera camera;
  Exif exif;
  std::string lens_doubt;  // For CameraSource::kUntrustedExif, this clause says why.
  int frames = 1;          // An animation has several, and `pixels` show the first.

  // Returns the upright size before any reduction.
  cv::Size size() const { return camera.size; }
};

// Returns `image` with the camera of that horizontal field of view, if one is given.
Image WithFov(Image image, std::optional<double> fov_degrees);

// Reads JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP, told apart by content. Anything else, or a
// damaged or over-large file, is INVALID_ARGUMENT with the cause.
absl::StatusOr<Image> DecodeImage(std::string_view bytes, const DecodeOptions& options = {});

// Whether a file's name says that it is a picture, readable or not.
bool HasImageExtension(const std::filesystem::path& path);

// Those, and files that are pictures by their first bytes, unless they are named as copies of the
// others (a.jpg.bak, a.jpg_original, or the camera raw a.dng).
std::vector<std::filesystem::path> ImagesAmong(std::vector<std::filesystem::path> files);

}  // namespace fathom
