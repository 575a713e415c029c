// From a prior to log depth on kFrameGrid, with its edges on those of the photograph.
#pragma once

#include "engine/decode/frame.h"
#include "engine/method.h"
#include "engine/register/registration.h"

namespace fathom {

// `transfer` averages within segments, and the others take a weighted median.
cv::Mat1f Refine(Method method, const Frame& frame, const Prior& prior);

}  // namespace fathom
