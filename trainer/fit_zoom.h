#pragma once

#include "program/progress.h"
#include "trainer/rehearsal.h"

namespace fathom {

// Calibration::zoom_response, from the centres of training images taken as zoomed photographs.
absl::StatusOr<float> FitZoomResponse(const Rehearsal& rehearsal, Method method,
                                      const Workers& workers);

}  // namespace fathom
