// Writes uncompressed single-channel OpenEXR files. The writer is our own because it is about
// thirty times as fast as cv::imencode, which also goes through a temporary file and leaves it
// behind when the disk is full. Compression would take five times as long to save a quarter of the
// size.
#pragma once

#include <string>

#include <opencv2/core.hpp>

namespace fathom {

// Stores `values` in one float32 channel named Y.
std::string EncodeExr(const cv::Mat1f& values);

}  // namespace fathom
