// Gradient orientation, shared by HOG and SIFT.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

struct Gradient {
  cv::Mat1f magnitude;
  cv::Mat1f turns;  // Direction from +x towards +y, in [0, 1].
};

// Computes central differences at the interior pixels of `padded`, of which a row must have at
// least 16. Reuses the memory of `gradient`.
void ComputeGradient(const cv::Mat1f& padded, Gradient& gradient);

// Returns the gradient at every pixel of `plane`, reflecting the plane at its border.
Gradient GradientOf(const cv::Mat1f& plane);

// Splits each pixel's magnitude linearly between its two nearest orientation bins, and writes the
// part that falls in `bin` to `out`. The `bins` bins span `period` turns; a period of 0.5 ignores
// the gradient's sign.
void OrientationBinWeights(const Gradient& gradient, int bin, int bins, float period, float* out);

}  // namespace fathom
