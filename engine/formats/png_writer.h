// PNG files, deflated by ISA-L. Through libpng and zlib, a preview would take longer than its
// depth.
#pragma once

#include <string>

#include <opencv2/core.hpp>

namespace fathom {

// `image` is BGR, 16-bit grey, or bytes that index the BGR colours of `palette`.
std::string EncodePng(const cv::Mat& image, const cv::Mat3b& palette = {});

}  // namespace fathom
