// Writes data sets of rendered rooms.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

struct RoomSet {
  uint64_t first_room = 0;  // Sets with disjoint ranges of room numbers show different places.
  int rooms = 24;
  int views_per_room = 3;
  cv::Size size{640, 480};
  bool revisit = false;  // If true, Revisit() moves each view and changes its lighting.
};

// Writes rgb/, depth/ (in millimetres) and pairs.csv, in which each room is a scene. Writes nothing
// if any file may not be replaced under the rule in engine/io/results/outputs.h.
absl::Status WriteRoomSet(const RoomSet& set, const fs::path& folder, bool overwrite = false);

}  // namespace fathom
