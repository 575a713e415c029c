// Accepts uncompressed pixel buffers, which have no file format around them.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/io/image/image.h"

namespace fathom {

enum class PixelFormat : uint8_t { kRgb, kBgr, kRgba, kBgra, kGrey };

// An upright image of 8-bit samples, with the top row first.
struct RawPixels {
  std::string_view data;
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::kRgb;
  int64_t row_bytes = 0;  // The row stride; 0 means that the rows have no padding.
};

// Returns INVALID_ARGUMENT if the sizes are inconsistent. The image may share memory with `raw`.
absl::StatusOr<Image> ImageOf(const RawPixels& raw, int64_t max_pixels = kDefaultMaxPixels);

}  // namespace fathom
