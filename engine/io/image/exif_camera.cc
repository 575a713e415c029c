#include "engine/io/image/exif_camera.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>

namespace fathom {
namespace {

// Allows a 90-degree rotation, since editors that rotate the pixels often leave the tags unchanged.
bool IsSameSize(cv::Size2d a, cv::Size2d b) {
  const auto close = [](double x, double y) { return std::abs(x - y) <= 0.02 * y; };
  return (close(a.width, b.width) && close(a.height, b.height)) ||
         (close(a.width, b.height) && close(a.height, b.width));
}

// Returns why the EXIF focal length can't be trusted, or an empty string if it can. Any change of
// size is suspect: a crop changes the field of view, and the tags can't tell it from a resize.
std::string Doubt(const Exif& exif, cv::Size frame, double focal_pixels) {
  for (const cv::Size2d size : exif.sizes) {
    if (size.empty() || IsSameSize(size, frame)) continue;
    return absl::StrFormat(
        "its EXIF gives a size of %.0fx%.0f and the picture is %dx%d, so it may have been cropped",
        exif.SwapsAxes() ? size.height : size.width, exif.SwapsAxes() ? size.width : size.height,
        frame.width, frame.height);
  }
  if (exif.digital_zoom > 1.1) {
    return absl::StrFormat(
        "its EXIF gives a digital zoom of %.3g, which only some cameras count in the focal length",
        exif.digital_zoom);
  }
  const bool sized = !exif.sizes[0].empty() || !exif.sizes[1].empty();
  if (exif.focal_length_35mm == 0 && (exif.edited || !sized))
    return "its EXIF gives the lens in the sensor's pixels, and it may have been resized since";
  const double fov = FovDegrees(std::max(frame.width, frame.height), focal_pixels);
  if (fov < kMinFovDegrees || fov > kMaxFovDegrees)
    return absl::StrFormat("its EXIF gives an unlikely field of view of %.3g degrees", fov);
  return "";
}

}  // namespace

void ReadExifCamera(cv::Size frame, Image& image) {
  const Exif& exif = image.exif;
  // The 35 mm equivalent is the lens that gives the same angle across the diagonal of 36x24 mm.
  const double focal_pixels =
      exif.focal_length_35mm > 0
          ? exif.focal_length_35mm * std::hypot(frame.width, frame.height) / std::hypot(36, 24)
          : exif.focal_pixels;
  if (focal_pixels == 0) return;
  image.lens_doubt = Doubt(exif, frame, focal_pixels);
  image.camera = image.lens_doubt.empty()
                     ? Camera::FromFocalPixels(image.size(), focal_pixels, CameraSource::kExif)
                     : Camera{.size = image.size(), .source = CameraSource::kUntrustedExif};
}

}  // namespace fathom
