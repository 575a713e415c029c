// Turns what is known of a scene's sizes into samples of depth.
#pragma once

#include <vector>

#include "engine/base/camera.h"
#include "engine/base/measurements.h"
#include "engine/stages/align/sites.h"

namespace fathom {

// Both take the estimate's `log_depth` and a `camera` that is known().

// Returns the two ends, at the scale that gives them their distance.
std::vector<Sample> SampleLength(const KnownLength& length, const cv::Mat1f& log_depth,
                                 const Camera& camera);

struct Ground {
  std::vector<Sample> samples;  // These are empty if no ground is in view.
  float seen_height_m = 0;      // The estimate puts the camera this high above it.
};

// Returns points of the ground, at the depths that the camera's height gives them. A model draws
// the distance too near in scenes that are `unfamiliar` to it, so the horizon is then put at the
// depth of a far background.
Ground SampleGround(float camera_height_m, const cv::Mat1f& log_depth, const Camera& camera,
                    bool unfamiliar);

}  // namespace fathom
