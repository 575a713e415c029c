#pragma once

#include <cstdint>

namespace fathom {

// Says how the edges of depth are moved onto those of the photograph.
enum class Refinement : uint8_t {
  kSegments,        // Depth is averaged within segments, on kFrameGrid.
  kWeightedMedian,  // An edge-aware median enlarges depth to kFrameGrid.
  kOutlines         // The decoders' ramps become steps, as finely as the image was decoded.
};

}  // namespace fathom
