#pragma once

#include "common/progress.h"
#include "trainer/validate/held_out.h"

namespace fathom {

// Calibration::zoom_response, from the centres of training images taken as zoomed photographs.
absl::StatusOr<float> FitZoomResponse(const HeldOutEstimator& held_out, Method method,
                                      const Workers& workers);

}  // namespace fathom
