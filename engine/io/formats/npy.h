// Reads and writes two-dimensional arrays in NumPy's .npy format. The code is our own because
// NumPy's implementation is in Python, and the format is only a text header before the raw values.
#pragma once

#include <string>
#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

inline bool IsNpy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

// Returns the header for a float32 array of `size`. The caller writes the rows after it.
std::string NpyHeader(cv::Size size);

// Decodes floats or integers, in either byte order, with the shape (height, width). Axes of length
// 1 may come before and after those two.
absl::StatusOr<cv::Mat> DecodeNpy(std::string_view bytes);

// Returns the size that DecodeNpy() would give, without copying the values.
absl::StatusOr<cv::Size> NpySize(std::string_view bytes);

}  // namespace fathom
