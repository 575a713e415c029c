#include "engine/stages/describe/pyramid.h"

#include <opencv2/imgproc.hpp>

namespace fathom {

Pyramid::Pyramid(const cv::Mat1b& frame_grey) {
  constexpr float kNoiseFloor = 16;  // Keeps the logarithm from amplifying noise in the shadows.
  const cv::Point margin(frame_grey.cols / 40, frame_grey.rows / 40);
  const cv::Rect inner(margin, cv::Point(frame_grey.size()) - margin);
  cv::resize(frame_grey(inner), bytes, {256, 192});
  bytes.convertTo(linear[0], CV_32F);
  for (int level = 1; level < kLevels; ++level) cv::pyrDown(linear[level - 1], linear[level]);
  for (int level = 0; level < kLevels; ++level) {
    linear[level].convertTo(logarithmic[level], CV_32F, 1, kNoiseFloor);
    cv::log(logarithmic[level], logarithmic[level]);
  }
}

}  // namespace fathom
