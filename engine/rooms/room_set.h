// Data sets of rendered rooms.
#pragma once

#include <opencv2/core.hpp>

#include "engine/base/files.h"

namespace fathom {

struct RoomSet {
  uint64_t first_room = 0;  // Sets whose rooms do not overlap show different places.
  int rooms = 24;
  int views_per_room = 3;
  cv::Size size{640, 480};
  bool revisit = false;  // Each view from half a metre away, under other lighting.
};

// Writes rgb/, depth/ (millimetres) and pairs.csv, with a scene for each room. If a file is in
// the way, by the rule of engine/io/results/outputs.h, nothing is written.
absl::Status WriteRoomSet(const RoomSet& set, const fs::path& folder, bool overwrite = false);

}  // namespace fathom
