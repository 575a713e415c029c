#pragma once

#include "engine/dataset/pair.h"

namespace fathom {

// Renders a rough landscape or street, whose aspect ratio varies with `seed`. Rooms alone would
// never teach the network that the ground runs to a horizon, and that the sky is behind
// everything.
Pair RenderOutdoors(int seed);

}  // namespace fathom
