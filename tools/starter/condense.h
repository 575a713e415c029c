#pragma once

#include "common/progress.h"
#include "engine/model/parameters.h"

namespace fathom {

// The model without its backbone's weights, and with averages over clusters in place of its pairs.
// Each average covers several scenes. The pairs share one lens.
//
// A cluster becomes two made-up pairs, one standard deviation either side of its mean depth. Fusing
// them gives the mean and the spread that fusing its members would.
ModelParameters Condense(const ModelParameters& model, const Workers& workers);

}  // namespace fathom
