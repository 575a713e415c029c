#pragma once

#include <optional>

#include <opencv2/core.hpp>

#include "engine/base/files.h"
#include "engine/decode/image.h"

namespace fathom {

// Metres, with 0 wherever the file has no measurement (0 or less, NaN, infinity or 65535).
// Without `units_per_metre`, integers are millimetres and floats are metres. Reads 16-bit PNG and
// TIFF, and float TIFF, EXR, PFM and npy. A map without any measurement is an error.
absl::StatusOr<cv::Mat1f> ReadDepth(const fs::path& path, std::optional<double> units_per_metre);

// Turns the depth map of `image` upright with it. An image's EXIF tag does not say whether its
// depth was turned too, so where their shapes can't tell, this is an error.
absl::StatusOr<cv::Mat1f> AlignToImage(const cv::Mat1f& depth, const Image& image);

bool HasDepthExtension(const fs::path& path);

}  // namespace fathom
