#pragma once

#include "engine/stages/judge/confidence.h"
#include "engine/stages/judge/scale.h"

namespace fathom {

// On kJudgeGrid: the truth lies within depth * exp(+-u) nine times in ten. It is the calibrated
// uncertainty, widened for what the model's own training could not measure.
cv::Mat1f Uncertainty(const UncertaintyModel& model, const ErrorCues& cues,
                      const DomainShift& shift);

}  // namespace fathom
