// An edge-aware weighted median filter that also upsamples.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr int kMedianCell = 8;         // Pixels along the side of one value's cell.
inline constexpr int kMedianRadius = 2;       // In cells.
inline constexpr float kMedianReach = 12;     // The weight's spatial scale, in pixels.
inline constexpr float kMedianContrast = 24;  // The weight's colour scale, in 8-bit levels.
inline constexpr float kMedianBand = 0.5f;
inline constexpr float kMedianEvenSpan = 0.02f;

// Gives each pixel of `guide` the median of the 5x5 values around its cell, each weighted by
//
//   1 / (1 + (d / kMedianReach)^2 + (c / kMedianContrast)^2)^3
//
// where d is the distance to the value's cell centre and c the distance to that cell's mean colour.
// To keep slopes from turning into steps, the result is the mean of the middle kMedianBand of the
// weight. Where the 5x5 values span less than kMedianEvenSpan, as in most of a large image, there
// is no edge to keep and they are interpolated. `guide` must be kMedianCell times the size of
// `values`, and at least 16 pixels wide.
cv::Mat1f WeightedMedian(const cv::Mat1f& values, const cv::Mat3b& guide);

}  // namespace fathom
