#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Samples `plane` bilinearly at the points (x, y), clamping outside points to the nearest edge. All
// four matrices must be continuous, and there must be at least 16 points.
void SampleBilinear(const cv::Mat1f& plane, const cv::Mat1f& x, const cv::Mat1f& y, cv::Mat1f& out);

// Samples an image of at least 2x2 pixels in the same way, to within one level. The image need not
// be continuous.
void SampleBilinear(const cv::Mat3b& image, const cv::Mat1f& x, const cv::Mat1f& y, cv::Mat3b& out);

// Interpolates by `share` from a row of `plane` to the next. The plane needs at least 16 columns.
void SampleBetweenRows(const cv::Mat1f& plane, int row, float share, cv::Mat1f& out);

}  // namespace fathom
