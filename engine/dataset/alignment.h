// Checks that a data set's depth maps are registered to its images.
#pragma once

#include <optional>

#include "engine/dataset/dataset.h"

namespace fathom {

// Measures how well depth edges coincide with image edges in a sample of the pairs. The depth maps
// are tried unchanged, flipped, and shifted and scaled as an unregistered sensor's would be.
// Returns INVALID_ARGUMENT, naming the transform, if one clearly beats the identity for the whole
// data set or for one of its largest folders.
absl::Status CheckAlignment(const Dataset& dataset, std::optional<double> depth_units_per_metre);

}  // namespace fathom
