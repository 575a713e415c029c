// Converts BGR to YUV. FFmpeg's own conversion is either half a level too dark or, in its exact
// mode, takes a tenth of the whole time to convert a video.
#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

// Fills the Y, Cb and Cr planes in limited range. `weights` are the luma coefficients of blue,
// green and red. The chroma planes have the picture's size, or exactly half of it, in which case
// each sample is centred among four pixels. Samples have 8 bits or, with halved chroma, 10 in 16.
void ToYuv(const cv::Mat& picture, const cv::Vec3f& weights, const std::array<cv::Mat, 3>& planes);

}  // namespace fathom
