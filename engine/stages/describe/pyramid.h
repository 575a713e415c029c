#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

// Holds the input to every global descriptor: the grey image at 256x192 and three halvings of it.
// The outer 2.5% is cropped, because cameras and scanners add borders that say nothing about depth.
struct Pyramid {
  static constexpr int kLevels = 4;

  explicit Pyramid(const cv::Mat1b& frame_grey);

  cv::Mat1b bytes;                             // Level 0, as 8-bit pixels.
  std::array<cv::Mat1f, kLevels> linear;       // Grey levels from 0 to 255.
  std::array<cv::Mat1f, kLevels> logarithmic;  // Log differences do not depend on exposure.
};

}  // namespace fathom
