// The units of depth, and the lenses, of data sets that do not store plain millimetres.
#pragma once

#include <span>

#include "engine/dataset/dataset.h"

namespace fathom {

// Completes each pair from the files around its depth map, and from that map's name, whichever
// layout listed it. It notes each unit that it finds. A damaged file of units is an error.
absl::Status FindUnits(Dataset& dataset);

// INVALID_ARGUMENT if the user's `units_per_metre` would overrule the unit that some of the pairs
// come with, while others have none or another. It can't be meant for them all.
absl::Status CheckDepthScale(std::span<const PairFiles> pairs,
                             std::optional<double> units_per_metre);

// Whether `folder` is one sample of SUN RGB-D, with its image/ and depth/.
bool IsSunSample(const fs::path& folder);

}  // namespace fathom
