// Finds the depth units and the intrinsics of data sets that do not store plain millimetres.
#pragma once

#include <span>

#include "engine/dataset/dataset.h"

namespace fathom {

// Fills in each pair's depth unit and intrinsics from the depth map's path and the sidecar files
// near it, whatever the layout. Adds a note for each unit found. A damaged sidecar file is an
// error.
absl::Status FindUnits(Dataset& dataset);

// Returns INVALID_ARGUMENT if the user's `units_per_metre` would override the known unit of some
// pairs while other pairs have a different unit or none. One scale can't be right for them all.
absl::Status CheckDepthScale(std::span<const PairFiles> pairs,
                             std::optional<double> units_per_metre);

}  // namespace fathom
