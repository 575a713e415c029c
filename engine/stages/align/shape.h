// Gives metres to relative inverse depth, whose scale and shift are unknown.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Returns finite log depth at the size of `inverse_depth`, which must be finite and not negative.
//
// `guess` is finite metric log depth of any size. The scale and shift are fitted to it robustly, in
// relative error, and the result is at most a few times as far as its farthest parts. The shape's
// order is kept even where the guess disagrees, and a constant shape gives the guess itself.
//
// If `guess` is empty, the result has the proportions of a room, and a median of 3 metres.
cv::Mat1f LogDepthOfShape(const cv::Mat1f& inverse_depth, const cv::Mat1f& guess);

}  // namespace fathom
