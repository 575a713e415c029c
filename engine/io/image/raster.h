// Defines the output of every format's decoder, and its conversion to an Image.
#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

#include "engine/io/image/colour.h"
#include "engine/io/image/image.h"

namespace fathom {

enum class Alpha : uint8_t { kNone, kStraight, kPremultiplied };

// An image as its file stores it.
struct Raster {
  cv::Mat samples;  // The channels are as a ColourConverter expects, followed by any alpha.
  Alpha alpha = Alpha::kNone;
  ColourSpace colour;
  Exif exif;
  bool upright = false;  // True if the decoder has already applied `exif.orientation`.
  cv::Size size;         // The size before downscaling; may be empty if there was none.
  cv::Size uncropped;    // The size before the container's crop; empty if it can't have one.
  int frames = 1;
};

// Wraps BGRA pixels whose fourth byte may be padding. The byte is alpha unless it is 0 everywhere.
Raster WithAlphaOrPadding(const cv::Mat4b& pixels);

// Converts the colours to sRGB, composites them over middle grey, applies the orientation, and
// reads the camera from EXIF. The image may share memory with the samples, which are not modified.
absl::StatusOr<Image> RasterToImage(Raster raster);

}  // namespace fathom
