#pragma once

#include "engine/stages/rectify/frame.h"
#include "engine/stages/refine/refinement.h"
#include "engine/stages/register/registration.h"

namespace fathom {

// Only Refinement::kOutlines reads these.
struct OutlineOptions {
  cv::Size decoder_size;  // The decoders' depth has this size.
  float edge_strength;    // See FollowOutlines().
  int64_t max_pixels;     // The result has no more, unless the decoders' depth needs them.
};

// Returns the prior's log depth, with its edges on those of the photograph.
cv::Mat1f Refine(Refinement refinement, const OutlineOptions& outlines, const Frame& frame,
                 const Prior& prior);

}  // namespace fathom
