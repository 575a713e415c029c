// Black bars around a picture.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// What lies between the bars; the whole image if it has none. A dark scene is not taken for bars,
// and a subtitle in a bar does not hide it.
cv::Rect FindPicture(const cv::Mat3b& image);

// The same within a shot: bars that were found stay for as long as they are black.
cv::Rect FollowPicture(const cv::Mat3b& image, cv::Rect before);

// `plane` covers `picture`. The result has `size`, with `value` in the bars.
cv::Mat1f WithBars(const cv::Mat1f& plane, cv::Rect picture, cv::Size size, float value);

}  // namespace fathom
