// HEIC and AVIF, through libheif.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

// Not an MP4 video, which begins alike.
bool IsHeif(std::string_view bytes);

// Empty if the header is damaged.
cv::Size2l HeifSize(std::string_view bytes);

// The primary image, cropped as the container says. Its rotation and mirroring come before EXIF's.
absl::StatusOr<Raster> DecodeHeif(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
