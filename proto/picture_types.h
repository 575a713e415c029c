// Names the kinds of file that a stereo picture can be.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "fathom/v1/depth.pb.h"

namespace fathom {

struct PictureType {
  v1::PictureEncoding encoding;
  std::string_view name;  // This is also the file's extension.
  std::string_view media_type;
};

inline constexpr auto kPictureTypes = std::to_array<PictureType>({
    {v1::PICTURE_ENCODING_JPEG, "jpg", "image/jpeg"},
    {v1::PICTURE_ENCODING_PNG, "png", "image/png"},
    {v1::PICTURE_ENCODING_WEBP, "webp", "image/webp"},
    {v1::PICTURE_ENCODING_AVIF, "avif", "image/avif"},
});

// `encoding` must be that of a file.
inline const PictureType& PictureTypeOf(v1::PictureEncoding encoding) {
  return *std::ranges::find(kPictureTypes, encoding, &PictureType::encoding);
}

}  // namespace fathom
