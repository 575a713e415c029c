// Depth-image-based rendering: synthesises the views of two eyes on either side of the camera.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Moves each pixel of `image` by `shift` pixels, to the right in `left` and to the left in `right`,
// so a larger shift is nearer. Nearer surfaces occlude farther ones, and a disocclusion takes the
// colour of its farther side. Colours are interpolated by Catmull-Rom splines. `left` and `right`
// are outputs. All four matrices must have the same size, and `shift` must be finite. The pictures
// have three channels, of 8 bits or of 10 in 16.
void RenderEyes(const cv::Mat& image, const cv::Mat1f& shift, const cv::Mat& left,
                const cv::Mat& right);

}  // namespace fathom
