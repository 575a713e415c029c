#pragma once

#include <opencv2/core.hpp>

#include "engine/synthetic/room.h"

namespace fathom {

struct Rendering {
  cv::Mat3b image;
  cv::Mat1f depth_m;  // Along the optical axis, exact at each pixel's centre.
};

Rendering Render(const Room& room, const Camera& camera);

// The camera of the other eye: moved to its own right, and looking the same way.
Camera Sidestep(Camera camera, float metres);

}  // namespace fathom
