// Reads the config.json of a checkpoint, for what the shapes of its tensors do not tell.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fathom {

struct CheckpointConfig {
  std::vector<int32_t> head_taps;  // The blocks that a depth head reads.
  float max_depth_m = 0;           // The range of a metric head, and otherwise 0.
};

// Reads the `json` of a checkpoint with `blocks` blocks. If it is empty, or describes no model, a
// head is taken for Depth Anything V2's relative one. Throws an exception that names the setting if
// the network is one that Fathom cannot run.
CheckpointConfig ParseCheckpointConfig(std::string_view json, int blocks);

}  // namespace fathom
