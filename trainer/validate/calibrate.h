// Calibrates familiarity, zoom response, trust and uncertainty on estimates of held-out pairs.
#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "common/progress.h"
#include "trainer/validate/held_out.h"

namespace fathom {

// Returns each data set's cross-validated scores. `held_out` refers to `model`.
absl::StatusOr<nlohmann::ordered_json> Calibrate(const HeldOutEstimator& held_out,
                                                 const Workers& workers, ModelParameters& model);

}  // namespace fathom
