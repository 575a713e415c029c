#pragma once

#include "engine/stages/judge/confidence.h"
#include "engine/stages/judge/scale.h"

namespace fathom {

// Returns u on kJudgeGrid, such that the true depth lies within depth * exp(+-u) nine times in ten.
// u is the calibrated uncertainty, widened for errors that training could not measure.
cv::Mat1f Uncertainty(const UncertaintyModel& model, const ErrorCues& cues,
                      const DomainShift& shift);

}  // namespace fathom
