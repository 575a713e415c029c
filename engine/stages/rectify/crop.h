// Crops the bars from an image, and pads the resulting maps back to the full frame.
#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/io/image/image.h"

namespace fathom {

// Bars carry no depth information, so their interval spans a factor of exp(3) = 20 each way.
inline constexpr float kBarUncertainty = 3;

// Decodes like DecodeImage(), but never downscales an image with bars. The bars' edges are then
// known to the pixel, and the picture between them has the resolution that `options` ask for.
absl::StatusOr<Image> DecodeStill(std::string_view bytes, const DecodeOptions& options);

// Returns the window `picture` of the image's pixels, sharing their memory. A given camera
// describes the whole image, but EXIF is taken to describe the picture, since cameras do not write
// bars.
Image Crop(const Image& image, cv::Rect picture);

// Maps the rectangle `part` from an image of size `from` to one of size `to`. The result is never
// empty.
cv::Rect ScaleRect(cv::Rect part, cv::Size from, cv::Size to);

// Pads `plane`, which covers `picture`, to `size`, and fills the bars with `value`.
cv::Mat1f WithBars(const cv::Mat1f& plane, cv::Rect picture, cv::Size size, float value);

}  // namespace fathom
