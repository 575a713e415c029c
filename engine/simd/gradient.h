// Gradient orientation, shared by HOG and SIFT.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

struct Gradient {
  cv::Mat1f magnitude;
  cv::Mat1f turns;  // Direction from +x towards +y, in [0, 1].
};

// Central differences at the pixels of `padded` that are not on its border: at least 16 a row.
// Reuses the memory of `gradient`.
void ComputeGradient(const cv::Mat1f& padded, Gradient& gradient);

// At every pixel of `plane`, reflected at its border.
Gradient GradientOf(const cv::Mat1f& plane);

// Each pixel's magnitude, shared linearly between its two nearest bins of `bins`, which span
// `period` turns (0.5 ignores the gradient's sign). Writes the share of `bin` to `out`.
void OrientationShare(const Gradient& gradient, int bin, int bins, float period, float* out);

}  // namespace fathom
