#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

// What every whole-image descriptor reads: the grey image at 256x192 and three halvings of it.
// The outer 2.5% is left out, where cameras and scanners put borders that say nothing of depth.
struct Pyramid {
  static constexpr int kLevels = 4;

  explicit Pyramid(const cv::Mat1b& frame_grey);

  cv::Mat1b bytes;                             // Level 0.
  std::array<cv::Mat1f, kLevels> linear;       // 0 to 255.
  std::array<cv::Mat1f, kLevels> logarithmic;  // Differences here do not change with exposure.
};

}  // namespace fathom
