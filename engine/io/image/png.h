// Decodes PNG with OpenCV. The chunk parser is our own because oversized metadata must be dropped
// before OpenCV allocates memory for it, and because the colour chunks must still be read.
#pragma once

#include <string>
#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

inline bool IsPng(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

cv::Size2l PngSize(std::string_view bytes);

// Returns the file with only the chunks that define its pixels. OpenCV allocates whatever length a
// chunk declares, and libpng inflates every text chunk, so a small file could take gigabytes.
absl::StatusOr<std::string> EssentialPng(std::string_view bytes);

absl::StatusOr<Raster> DecodePng(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
