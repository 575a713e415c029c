// TIFF, through libtiff.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"
#include "engine/io/image/tiff_directory.h"

namespace fathom {

// Empty if the file is damaged or truncated.
cv::Size2l TiffSize(std::string_view bytes);

// The first page of a file whose size has been checked.
absl::StatusOr<Raster> DecodeTiff(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
