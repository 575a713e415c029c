// OpenEXR files of one uncompressed channel. OpenCV would write them through a temporary file,
// which it leaves behind when the disk is full. Compressing would take five times as long, to save
// a quarter.
#pragma once

#include <string>

#include <opencv2/core.hpp>

namespace fathom {

// One float channel, Y.
std::string EncodeExr(const cv::Mat1f& values);

}  // namespace fathom
