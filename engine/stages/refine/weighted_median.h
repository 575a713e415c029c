// An edge-aware weighted median that also enlarges.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr int kMedianCell = 8;         // Pixels along the side of one value's cell.
inline constexpr int kMedianRadius = 2;       // In cells.
inline constexpr float kMedianReach = 12;     // Pixels of distance that halve a weight.
inline constexpr float kMedianContrast = 24;  // The colour difference that counts as much.
inline constexpr float kMedianBand = 0.5f;
inline constexpr float kMedianEvenSpan = 0.02f;

// Each pixel of `guide` takes the median of the 5x5 values around its cell, each weighted by
//
//   1 / (1 + (d / kMedianReach)^2 + (c / kMedianContrast)^2)^3
//
// for the distance d to the cell's centre and the distance c to its mean colour. To keep slopes
// from turning into steps, the result is the mean of the middle kMedianBand of the weight.
// Where the 5x5 values span under kMedianEvenSpan, as most of a large image's do, there is no edge
// to keep, and they are interpolated.
// `guide` is kMedianCell times the size of `values`, and at least 16 wide.
cv::Mat1f WeightedMedian(const cv::Mat1f& values, const cv::Mat3b& guide);

}  // namespace fathom
