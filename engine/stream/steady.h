// Takes the flicker out of a shot's depth.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/view_range.h"
#include "engine/stream/change.h"

namespace fathom {

// Blends `fresh` log depth with `before`, carried along the flow. The past counts most where
// nothing moves, and not at all where the flow lost its way or near a moving thing whose depth
// differs. `frames` counts those of the shot, this one included. The result has the size of
// `fresh`, whatever that of `before`.
cv::Mat1f SteadyDepth(const cv::Mat1f& fresh, const cv::Mat1f& before, const Change& change,
                      bool registered, int64_t frames);

ViewRange SteadyRange(ViewRange fresh, ViewRange before, int64_t frames);

}  // namespace fathom
