// Depth-image-based rendering: synthesises the views of two eyes on either side of the camera.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Moves each pixel of `image` by `shift` pixels, to the right in `left` and to the left in `right`,
// so a larger shift is nearer. Nearer surfaces occlude farther ones, and a disocclusion takes the
// colour of its farther side. Colours are interpolated by Catmull-Rom splines. `left` and `right`
// are outputs. All four matrices must have the same size, and `shift` must be finite.
void RenderEyes(const cv::Mat3b& image, const cv::Mat1f& shift, const cv::Mat3b& left,
                const cv::Mat3b& right);

}  // namespace fathom
