#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr int kGaborRadius = 4;
inline constexpr float kGaborSigma = 2;

// Returns the energy of `plane` under two mirrored complex Gabor filters, with the frequencies
// (across, down) and (across, -down) in radians per pixel. Energy varies slowly, so the results
// have only the even rows. The width must be a multiple of 16.
//
// A Gabor filter with a circular envelope is separable, and the two filters share all products.
std::array<cv::Mat1f, 2> GaborEnergies(const cv::Mat1f& plane, float across, float down);

}  // namespace fathom
