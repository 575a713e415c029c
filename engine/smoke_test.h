#pragma once

#include "engine/base/status.h"
#include "engine/model/model.h"

namespace fathom {

// Estimates a test image by each method, which also warms the model. DATA_LOSS unless the depth is
// finite and positive.
absl::Status SmokeTest(const Model& model);

}  // namespace fathom
