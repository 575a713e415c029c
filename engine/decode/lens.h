#pragma once

#include <cstdint>
#include <optional>

#include "engine/decode/image.h"

namespace fathom {

inline constexpr double kNarrowestFovDegrees = 1;
inline constexpr double kWidestFovDegrees = 170;

// What is known of the camera behind an upright image.
struct Lens {
  int32_t width;
  int32_t height;
  // In units of the square root of the image's area, which resizing and turning leave alone.
  // 0 if unknown.
  float focal_length = 0;

  float aspect() const { return static_cast<float>(width) / height; }
};

// Of a pinhole camera, along a side of `pixels`.
double FocalPixels(double pixels, double fov_degrees);
double FovDegrees(double pixels, double focal_pixels);

// From the horizontal field of view if it is given, and otherwise from EXIF.
Lens LensOf(const Image& image, std::optional<double> fov_degrees = {});

}  // namespace fathom
