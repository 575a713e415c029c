// Finding the bars that pad a picture: black ones, or those of any other flat colour.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// What lies between the bars; the whole image if it has none. A dark scene, a blown-out sky and a
// thin light border are not taken for bars, and a subtitle in a bar does not hide it.
cv::Rect FindPicture(const cv::Mat3b& image);

// The same within a shot: bars that were found stay for as long as they are flat.
cv::Rect FollowPicture(const cv::Mat3b& image, cv::Rect before);

}  // namespace fathom
