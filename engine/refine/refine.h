// From a prior to log depth with its edges on those of the photograph.
#pragma once

#include "engine/decode/frame.h"
#include "engine/judge/trace.h"
#include "engine/model/model.h"

namespace fathom {

// `transfer` averages within segments, and the others take a weighted median. The result is on
// kFrameGrid, but that of `accurate` is as fine as the decoded image, up to `most_pixels`.
cv::Mat1f Refine(const Model& model, Method method, const Frame& frame, const Trace& trace,
                 int64_t most_pixels);

}  // namespace fathom
