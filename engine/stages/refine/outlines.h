// Sharpens the depth edges of format 1's plain decoders, which locate an outline only to about one
// token, and predict it as a ramp. These functions turn ramps into steps, and move the steps onto
// the photograph's edges.
#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// `log_depth` is on the decoders' grid, and the result has kMedianCell times its resolution.
// `edge_strength`, from 0 to 1, sets how strongly steps are sharpened and moved.
cv::Mat1f FollowOutlines(const cv::Mat1f& log_depth, const cv::Mat3b& image, float edge_strength);

// Upsamples `log_depth` along image edges to about the resolution of `image`, up to `max_pixels`.
// Returns `log_depth` itself if it is already close to that resolution.
cv::Mat1f EnlargeAlongEdges(const cv::Mat1f& log_depth, const cv::Mat3b& image, int64_t max_pixels);

}  // namespace fathom
