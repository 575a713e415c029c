// Decodes JPEG directly with libjpeg-turbo, because OpenCV would return a truncated file half
// decoded.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

inline bool IsJpeg(std::string_view bytes) { return bytes.starts_with("\xff\xd8"); }

// Returns an empty size if the header is damaged.
cv::Size2l JpegSize(std::string_view bytes);

absl::StatusOr<Raster> DecodeJpeg(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
