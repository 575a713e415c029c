// Simulates how an image of a place may differ between two visits.
#pragma once

#include "tools/change_detector/revisits.h"

namespace fathom {

// Pastes a piece of one of `photographs` into `image`, and returns its mask.
cv::Mat1b PasteCutOut(const Sequence& photographs, cv::RNG& random, cv::Mat3b& image);

// Randomly applies exposure changes, uneven light, shadows, glare, blur and noise. The detector
// must not count any of these as a change.
cv::Mat3b Relight(const cv::Mat3b& image, cv::RNG& random);

}  // namespace fathom
