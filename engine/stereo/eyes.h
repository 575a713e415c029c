// Depth-image-based rendering: what two eyes either side of the camera would see.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Each pixel of `image` moves `shift` pixels to the right in `left`, and as far to the left in
// `right`, so a larger shift is nearer. Nearer surfaces hide farther ones, and what they uncover
// takes the colour of its farther side. Colours are interpolated by Catmull-Rom splines.
// The eyes are written to. All four have one size, and `shift` is finite.
void RenderEyes(const cv::Mat3b& image, const cv::Mat1f& shift, const cv::Mat3b& left,
                const cv::Mat3b& right);

}  // namespace fathom
