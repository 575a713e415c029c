#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"

namespace fathom {

// Returns the model with cluster averages in place of its pairs. Each average covers several
// scenes. All pairs must share one focal length.
//
// Each cluster becomes two synthetic pairs, one standard deviation either side of its mean depth.
// Fusing these two gives the same mean and spread as fusing the cluster's members.
ModelParameters Condense(const ModelParameters& model, const Workers& workers);

}  // namespace fathom
