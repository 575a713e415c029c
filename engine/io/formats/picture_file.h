// Encodes a finished picture, with the colour space and the capture time of its photograph.
#pragma once

#include <string>

#include "engine/io/image/colour.h"
#include "engine/io/image/exif.h"

namespace fathom {

struct PictureTags {
  ColourSpace colour;
  Exif exif;
};

// `extension` is .jpg, .png, .webp or .avif, and only the last takes over 8 bits. JPEG and AVIF
// keep colour at full resolution, which an anaglyph needs.
absl::StatusOr<std::string> EncodePicture(const std::string& extension, const cv::Mat& bgr,
                                          const PictureTags& tags);

}  // namespace fathom
