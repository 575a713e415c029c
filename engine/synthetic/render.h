#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"
#include "engine/synthetic/room.h"

namespace fathom {

struct Rendering {
  cv::Mat3b image;
  cv::Mat1f depth_m;  // Along the optical axis, exact at each pixel's centre.
};

Rendering Render(const Room& room, const Camera& camera);

// The camera of the other eye: moved to its own right, and looking the same way.
Camera Sidestep(Camera camera, float metres);

struct RoomSet {
  uint64_t first_room = 0;  // Sets whose rooms do not overlap show different places.
  int rooms = 24;
  int views_per_room = 3;
  cv::Size size{640, 480};
  bool revisit = false;  // Each view from half a metre away, under other lighting.
};

// Writes rgb/, depth/ (millimetres) and pairs.csv, with a scene for each room.
absl::Status WriteRoomSet(const RoomSet& set, const fs::path& folder);

}  // namespace fathom
