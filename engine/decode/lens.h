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

// In pixels of the upright image, with the first pixel's centre at (0, 0).
struct Intrinsics {
  double fx, fy, cx, cy;
};

// Of a pinhole camera, along a side of `pixels`.
double FocalPixels(double pixels, double fov_degrees);
double FovDegrees(double pixels, double focal_pixels);

// Sets the image's `focal_pixels` from its EXIF, taking the camera's whole frame to have the size
// `frame`. If the tags do not fit that frame, it sets `lens_doubt` instead.
void ReadExifLens(cv::Size frame, Image& image);

// From the horizontal field of view if it is given, and otherwise from `focal_pixels`.
Lens LensOf(const Image& image, std::optional<double> fov_degrees = {});

}  // namespace fathom
