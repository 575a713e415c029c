// Pixels that arrive without a file around them.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/io/image/image.h"

namespace fathom {

enum class PixelFormat : uint8_t { kRgb, kBgr, kRgba, kBgra, kGrey };

// Upright rows of 8-bit samples, from the top.
struct RawPixels {
  std::string_view data;
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::kRgb;
  int64_t row_bytes = 0;  // From one row to the next; 0 if there is no padding.
};

// Sizes that disagree are INVALID_ARGUMENT. The image may share the memory of `raw`.
absl::StatusOr<Image> ImageOf(const RawPixels& raw, int64_t max_pixels = kDefaultMaxPixels);

}  // namespace fathom
