// What every format's decoder returns, and the one way from there to an Image.
#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

#include "engine/io/image/colour.h"
#include "engine/io/image/image.h"

namespace fathom {

enum class Alpha : uint8_t { kNone, kStraight, kPremultiplied };

// An image as its file stores it.
struct Raster {
  cv::Mat samples;  // As a ColourConverter takes them, and then any alpha as the last channel.
  Alpha alpha = Alpha::kNone;
  ColourSpace colour;
  Exif exif;
  bool upright = false;  // Its decoder has applied `exif.orientation` already.
  cv::Size size;         // Before a reduction; empty if there was none.
  cv::Size uncropped;    // Before a crop that the container declares; empty if it can't have one.
  int frames = 1;
};

// For BGRA from sources whose fourth byte may be padding. It is alpha unless it is 0 throughout.
Raster WithAlphaOrPadding(const cv::Mat4b& pixels);

// Converts the colours to sRGB, lays them over middle grey, turns them upright, and reads the lens.
// The image may share the memory of the samples, which are left as they are.
absl::StatusOr<Image> Develop(Raster raster);

}  // namespace fathom
