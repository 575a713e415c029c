#pragma once

#include <cstdint>

namespace fathom {

// Selects how depth edges are aligned to the photograph's edges.
enum class Refinement : uint8_t {
  kSegments,        // Depth is averaged within segments, on kFrameGrid.
  kWeightedMedian,  // An edge-aware median enlarges depth to kFrameGrid.
  kOutlines         // The decoder's outlines are drawn at the decoded image's resolution.
};

}  // namespace fathom
