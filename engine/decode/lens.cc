#include "engine/decode/lens.h"

#include <cmath>
#include <numbers>

namespace fathom {

double FocalPixels(double pixels, double fov_degrees) {
  return pixels / 2 / std::tan(fov_degrees * std::numbers::pi / 360);
}

double FovDegrees(double pixels, double focal_pixels) {
  return std::atan(pixels / 2 / focal_pixels) * 360 / std::numbers::pi;
}

Lens LensOf(const Image& image, std::optional<double> fov_degrees) {
  const double width = image.size.width;
  const double height = image.size.height;
  // The 35 mm equivalent is the lens that gives the same angle across the diagonal of 36x24 mm.
  const double focal_pixels =
      fov_degrees ? FocalPixels(width, *fov_degrees)
                  : image.exif.focal_length_35mm * std::hypot(width, height) / std::hypot(36, 24);
  return {image.size.width, image.size.height,
          static_cast<float>(focal_pixels / std::sqrt(width * height))};
}

}  // namespace fathom
