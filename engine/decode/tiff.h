#pragma once

#include <cstdint>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/decode/tiff_directory.h"

namespace fathom {

struct TiffHeader {
  cv::Size2l size;  // Empty if the file is damaged or truncated.
  uint16_t orientation = 1;
};

TiffHeader ReadTiffHeader(std::string_view bytes);

}  // namespace fathom
