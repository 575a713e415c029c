#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr int kGaborRadius = 4;
inline constexpr float kGaborSigma = 2;

// The energy of `plane` under two complex Gabor filters that mirror each other, with the
// frequencies (across, down) and (across, -down) in radians a pixel. Energy changes slowly, so the
// results have only the even rows. The width is a multiple of 16.
//
// A Gabor filter with a round envelope is separable, and the two share all their products.
std::array<cv::Mat1f, 2> GaborEnergies(const cv::Mat1f& plane, float across, float down);

}  // namespace fathom
