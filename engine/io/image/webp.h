// Decodes WebP with libwebp.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

bool IsWebp(std::string_view bytes);
cv::Size2l WebpSize(std::string_view bytes);
absl::StatusOr<Raster> DecodeWebp(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
