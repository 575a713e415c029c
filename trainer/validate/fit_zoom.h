#pragma once

#include "common/progress.h"
#include "trainer/validate/held_out.h"

namespace fathom {

// Measures Calibration::zoom_response, treating centre crops of training images as zoomed photos.
absl::StatusOr<float> FitZoomResponse(const HeldOutEstimator& held_out, Method method,
                                      const Workers& workers);

}  // namespace fathom
