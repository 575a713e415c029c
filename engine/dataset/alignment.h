// Whether a data set's depth maps show the same view as its images.
#pragma once

#include <optional>

#include "engine/dataset/dataset.h"

namespace fathom {

// Looks for the image's edges under the depth's, in a sample of the pairs: as they are, flipped,
// and shifted and scaled as an unregistered sensor's would be. INVALID_ARGUMENT, naming the fit, if
// another is clearly better, for the whole data set or for one of its largest folders.
absl::Status CheckAlignment(const Dataset& dataset, std::optional<double> depth_units_per_metre);

}  // namespace fathom
