// FFmpeg's own conversion is either half a level too dark or, done exactly, a tenth of a film's
// whole time.
#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

// Fills Y, Cb and Cr, in limited range, where luma is `weights` of blue, green and red. The chroma
// planes have the picture's size, or just half of it, which puts each sample amid four pixels.
void ToYuv(const cv::Mat3b& picture, const cv::Vec3f& weights,
           const std::array<cv::Mat1b, 3>& planes);

}  // namespace fathom
