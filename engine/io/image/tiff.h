// Decodes TIFF with libtiff.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"
#include "engine/io/image/tiff_directory.h"

namespace fathom {

// Returns an empty size if the file is damaged or truncated.
cv::Size2l TiffSize(std::string_view bytes);

// Decodes the first page. The caller must have checked the file's size.
absl::StatusOr<Raster> DecodeTiff(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
