// Decodes BMP and GIF with OpenCV. The size readers and the GIF frame counter are our own, so that
// a file's size and completeness are checked before it is decoded.
#pragma once

#include <string_view>

#include "engine/io/image/raster.h"

namespace fathom {

// Decodes the samples and any alpha of a file whose header has been checked. `flags` are passed to
// cv::imdecode(), and `format` names the format in error messages.
absl::StatusOr<Raster> DecodeWithOpenCv(std::string_view bytes, std::string_view format, int flags);

inline bool IsBmp(std::string_view bytes) { return bytes.starts_with("BM"); }
cv::Size2l BmpSize(std::string_view bytes);
absl::StatusOr<Raster> DecodeBmp(std::string_view bytes, const DecodeOptions& options);

inline bool IsGif(std::string_view bytes) { return bytes.starts_with("GIF8"); }
cv::Size2l GifSize(std::string_view bytes);
absl::StatusOr<Raster> DecodeGif(std::string_view bytes, const DecodeOptions& options);

}  // namespace fathom
