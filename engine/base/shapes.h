#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

// Checks that `size`, which belongs to `subject`, is the image's size at some resolution. Their
// aspect ratios may differ by the fraction `tolerance`, and by the rounding of sides to pixels.
absl::Status CheckSameShape(std::string_view subject, cv::Size size, cv::Size image_size,
                            double tolerance);

}  // namespace fathom
