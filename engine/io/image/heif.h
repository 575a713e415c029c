// Decodes HEIC and AVIF with libheif.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

// Checks the file's brands, since an MP4 video starts with the same `ftyp` box.
bool IsHeif(std::string_view bytes);

// Returns an empty size if the header is damaged.
cv::Size2l HeifSize(std::string_view bytes);

// Reads from the header alone whether the primary image is PQ or HLG.
bool IsHdrHeif(std::string_view bytes);

// Decodes the primary image, cropped as the container says. The container's rotation and mirroring
// take precedence over the EXIF orientation.
absl::StatusOr<Raster> DecodeHeif(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
