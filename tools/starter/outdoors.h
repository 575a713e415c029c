#pragma once

#include "engine/dataset/pair.h"

namespace fathom {

// A rough rendered landscape or street, of a shape that varies with `seed`. Rooms alone would never
// teach the decoders that ground runs to a horizon, and that the sky lies behind everything.
Pair RenderOutdoors(int seed);

}  // namespace fathom
