// Prepares depth for rendering, so that an outline moves whole with its object.
#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// An estimate draws an outline as a ramp, across which the object's edge would be smeared. This
// raises each ramp in a row of `shift` to its nearer end, if it rises by over `min_step`.
void LiftRamps(float min_step, cv::Mat1f& shift);

// Widens nearer surfaces by about as far as an estimated outline strays, or not at all if the
// outlines are `exact`; but by at least `min_across` cells along a row.
void WidenForeground(bool exact, int min_across, cv::Mat1f& shift);

}  // namespace fathom
