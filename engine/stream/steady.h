// Smooths video depth over time to remove flicker.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/view_range.h"
#include "engine/stream/change.h"

namespace fathom {

// Blends the `fresh` log depth with `before`, warped along the flow. `before` has the most weight
// where nothing moves. It has none where the flow found no match, or near a moving object whose
// depth differs. `frames` counts the frames since the last cut, including this one. The result has
// the size of `fresh`; `before` may have any size.
cv::Mat1f SteadyDepth(const cv::Mat1f& fresh, const cv::Mat1f& before, const Change& change,
                      bool registered, int64_t frames);

ViewRange SteadyRange(ViewRange fresh, ViewRange before, int64_t frames);

}  // namespace fathom
