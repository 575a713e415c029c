// Taking the picture out of its bars, and putting its maps back between them.
#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/io/image/image.h"

namespace fathom {

// Bars show nothing, so their interval is a factor of 20 each way.
inline constexpr float kBarUncertainty = 3;

// DecodeImage(), but an image with bars is never reduced. Their edges are then known to the pixel,
// and the picture between them is as sharp as `options` ask.
absl::StatusOr<Image> DecodeStill(std::string_view bytes, const DecodeOptions& options);

// Returns the window `picture` of the image's pixels, sharing their memory. A given camera
// describes the whole image, but EXIF is taken to describe the picture, since cameras do not write
// bars.
Image Crop(const Image& image, cv::Rect picture);

// The part of an image of size `to` that shows what `part` does at the size `from`. Never empty.
cv::Rect ScaleRect(cv::Rect part, cv::Size from, cv::Size to);

// `plane` covers `picture`. The result has `size`, with `value` in the bars.
cv::Mat1f WithBars(const cv::Mat1f& plane, cv::Rect picture, cv::Size size, float value);

}  // namespace fathom
