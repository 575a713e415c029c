#pragma once

#include <opencv2/core.hpp>

#include "engine/rooms/room.h"

namespace fathom {

struct Rendering {
  cv::Mat3b image;
  cv::Mat1f depth_m;  // Along the optical axis, exact at each pixel's centre.
};

Rendering Render(const Room& room, const Viewpoint& viewpoint);

// The camera of the other eye: moved to its own right, and looking the same way.
Viewpoint Sidestep(Viewpoint viewpoint, float metres);

}  // namespace fathom
