// Keeps an image's colours as its file stores them, where sRGB would lose some.
#pragma once

#include "engine/io/image/raster.h"

namespace fathom {

struct Original {
  // They are upright BGR, in `colour.bits`. They are empty unless the image is HDR, or is 8-bit
  // with a colour profile.
  cv::Mat pixels;
  ColourSpace colour;
};

// Works like DecodeImage(), and also fills `original`. HDR is scaled to `hdr_bits`.
absl::StatusOr<Image> DecodeWithOriginal(std::string_view bytes, const DecodeOptions& options,
                                         int hdr_bits, Original& original);

}  // namespace fathom
