// Reads depth from OpenEXR files. OpenCV finds only channels named R, G, B, Y or Z, and refuses the
// layers that renderers write.
#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline bool IsExr(std::string_view bytes) { return bytes.starts_with("\x76\x2f\x31\x01"); }

// Returns the depth channel as floats, or three channels if the file is an RGB picture. Pixels
// outside the data window are 0. The caller checks the size first, with ReadDepthHeader().
absl::StatusOr<cv::Mat> DecodeExrDepth(std::string_view bytes);

}  // namespace fathom
