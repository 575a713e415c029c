#pragma once

#include "engine/rooms/room.h"

namespace fathom {

// A box in the camera's view, standing on the floor or, one time in four, above it.
void AddThing(Room& room, const Viewpoint& viewpoint, uint64_t seed);

// Adds, moves or takes away one or two things. They are likely, but not sure, to be in view.
void Rearrange(Room& room, const Viewpoint& viewpoint, uint64_t seed);

// 255 where two renderings from one camera show different surfaces.
cv::Mat1b ChangedPixels(const cv::Mat1f& depth_m, const cv::Mat1f& other_depth_m);

}  // namespace fathom
