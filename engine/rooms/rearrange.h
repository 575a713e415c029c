#pragma once

#include "engine/rooms/room.h"

namespace fathom {

// Adds a box in the camera's view. It stands on the floor or, one time in four, floats above it.
void AddThing(Room& room, const Viewpoint& viewpoint, uint64_t seed);

// Adds, moves or removes one or two objects. The changes are likely, but not sure, to be in view.
void Rearrange(Room& room, const Viewpoint& viewpoint, uint64_t seed);

// Returns a mask that is 255 where two depth maps from one camera differ by more than 1 cm.
cv::Mat1b ChangedPixels(const cv::Mat1f& depth_m, const cv::Mat1f& other_depth_m);

}  // namespace fathom
