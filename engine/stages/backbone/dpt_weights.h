// The weights of Depth Anything's neck and head, which are those of DPT (Ranftl et al., 2021).
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/stages/stack/network.h"

namespace fathom {

class Safetensors;

// Indexes the layers that belong to one tap. The level that lacks a layer leaves it empty.
enum LevelLayer : uint8_t {
  kProject,  // 1x1, with the encoder's final layer norm folded in.
  kResize,   // At the first two levels, a token's new pixels side by side. At the last, 3x3.
  kNarrow,   // 3x3, to the width that all levels share.
  kSkipFirst,
  kSkipSecond,  // These two make the residual unit before the coarser levels' result is added.
  kFuseFirst,
  kFuseSecond,  // These two make the residual unit after it.
  kHandOn,      // 1x1, to the next finer level.
  kLevelLayers
};

// The pixels along one side of a token at the first three levels. The fourth halves the grid.
inline constexpr std::array kLevelSides = {4, 2, 1};

// Each filter is a Layer. The rows of a 3x3 filter's weights run over y, then x, then the input.
struct DptWeights {
  using Level = std::array<Layer, kLevelLayers>;

  std::vector<Level> levels;    // One for each tap, the finest first, or none without a head.
  std::array<Layer, 3> output;  // 3x3, 3x3 at full size, and 1x1.
  float max_depth_m = 0;        // The range of a metric head. It is 0 for a relative head.

  // Returns true if every size is what the head assumes for an encoder of `width`, and every float
  // is finite.
  bool Consistent(int width) const;
};

// Reads the neck and head of a DepthAnythingForDepthEstimation. Throws as `file` does.
DptWeights ReadDptWeights(const Safetensors& file, int width);

}  // namespace fathom
