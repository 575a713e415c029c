#pragma once

#include <opencv2/core.hpp>

#include "engine/rooms/room.h"

namespace fathom {

struct Rendering {
  cv::Mat3b image;
  cv::Mat1f depth_m;  // Depth is along the optical axis, and exact at each pixel's centre.
};

Rendering Render(const Room& room, const Viewpoint& viewpoint);

// Returns the second camera of a stereo pair: moved `metres` to its right, and facing the same way.
Viewpoint Sidestep(Viewpoint viewpoint, float metres);

}  // namespace fathom
