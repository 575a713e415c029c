// NumPy's .npy format, for two-dimensional arrays.
#pragma once

#include <string>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline bool IsNpy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

// What goes before the rows of a float32 array of `size`.
std::string NpyHeader(cv::Size size);

// Little-endian floats or integers, with the shape (height, width) or (height, width, 1).
absl::StatusOr<cv::Mat> DecodeNpy(std::string_view bytes);

}  // namespace fathom
