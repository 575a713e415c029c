// HEIC and AVIF, through libheif.
#pragma once

#include <string_view>

#include "engine/decode/image.h"

namespace fathom {

// Not an MP4 video, which begins alike.
bool IsHeif(std::string_view bytes);

// Empty if the header is damaged.
cv::Size HeifSize(std::string_view bytes);

// The primary image, upright: by the container's rotation and mirroring or, without any, by EXIF.
absl::StatusOr<Image> DecodeHeif(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
