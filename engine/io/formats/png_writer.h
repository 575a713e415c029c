// Writes PNG files, compressed with ISA-L. The writer is our own because it is about three times as
// fast as cv::imencode, with which a preview would take longer to encode than its depth to
// estimate.
#pragma once

#include <string>
#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// Appends a chunk to `png`, with its length and its CRC.
void AddPngChunk(std::string_view type, std::string_view data, std::string& png);

// `image` is BGR, 8-bit or 16-bit grey, or bytes that index the BGR colours of `palette`.
std::string EncodePng(const cv::Mat& image, const cv::Mat3b& palette = {});

}  // namespace fathom
