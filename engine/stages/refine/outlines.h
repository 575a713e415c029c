// The decoders know where an outline is only to about a token, and draw it as a ramp. This turns
// ramps into steps, and moves the steps onto the photograph's edges.
#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// `log_depth` is on the decoders' grid, and the result is kMedianCell times as fine.
// `edge_strength`, from 0 to 1, is how far steps are made and moved.
cv::Mat1f FollowOutlines(const cv::Mat1f& log_depth, const cv::Mat3b& image, float edge_strength);

// `log_depth` about as fine as `image`, up to `max_pixels`; or itself if it nearly is.
cv::Mat1f EnlargeAlongEdges(const cv::Mat1f& log_depth, const cv::Mat3b& image, int64_t max_pixels);

}  // namespace fathom
