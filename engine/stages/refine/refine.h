#pragma once

#include <optional>

#include "engine/stages/backbone/output.h"
#include "engine/stages/rectify/frame.h"
#include "engine/stages/refine/refinement.h"
#include "engine/stages/register/registration.h"

namespace fathom {

// These options apply only to Refinement::kOutlines.
struct OutlineOptions {
  const BackboneOutput& decoded;
  int64_t max_pixels;  // Caps the result's pixels, unless the decoded depth has more.
  // Only plain decoders need this, since they give ramps for steps. See FollowOutlines().
  std::optional<float> edge_strength;
};

// Returns the prior's log depth, with its edges aligned to the photograph's edges.
cv::Mat1f Refine(Refinement refinement, const OutlineOptions& outlines, const Frame& frame,
                 const Prior& prior);

}  // namespace fathom
