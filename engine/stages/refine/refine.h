#pragma once

#include "engine/stages/rectify/frame.h"
#include "engine/stages/refine/refinement.h"
#include "engine/stages/register/registration.h"

namespace fathom {

// These options apply only to Refinement::kOutlines.
struct OutlineOptions {
  cv::Size decoder_size;  // The decoders' depth has this size.
  float edge_strength;    // See FollowOutlines().
  int64_t max_pixels;     // Caps the result's pixels, unless the decoders' depth needs more.
};

// Returns the prior's log depth, with its edges aligned to the photograph's edges.
cv::Mat1f Refine(Refinement refinement, const OutlineOptions& outlines, const Frame& frame,
                 const Prior& prior);

}  // namespace fathom
