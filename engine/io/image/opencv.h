// The formats that OpenCV decodes for us.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

// The samples and their alpha, from a file whose header has been checked. `flags` are those of
// cv::imdecode(), and `format` is the name for an error.
absl::StatusOr<Raster> DecodeWithOpenCv(std::string_view bytes, std::string_view format, int flags);

inline bool IsBmp(std::string_view bytes) { return bytes.starts_with("BM"); }
cv::Size2l BmpSize(std::string_view bytes);
absl::StatusOr<Raster> DecodeBmp(std::string_view bytes, const DecodeOptions& options);

inline bool IsGif(std::string_view bytes) { return bytes.starts_with("GIF8"); }
cv::Size2l GifSize(std::string_view bytes);
absl::StatusOr<Raster> DecodeGif(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
