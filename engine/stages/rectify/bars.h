// Detects letterbox and pillarbox bars, in black or any other flat colour.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Returns the region between the bars, or the whole image if it has none. A dark scene, a blown-out
// sky and a thin light border are not taken for bars. A bar is found even if it holds a subtitle.
cv::Rect FindPicture(const cv::Mat3b& image);

// Works like FindPicture for the next frame of a video, given the previous frame's region `before`.
// Bars that were already found are kept for as long as they stay flat.
cv::Rect FollowPicture(const cv::Mat3b& image, cv::Rect before);

}  // namespace fathom
