#pragma once

#include <map>
#include <vector>

#include <nlohmann/json.hpp>

#include "common/progress.h"
#include "trainer/validate/fit_confidence.h"

namespace fathom {

using ErrorsByMethod = std::map<Method, std::vector<ErrorSample>>;

// Rehearses one data set under each fold. Returns scores by fold, then by method, the mean-depth
// baseline first, and adds samples of the errors to `errors`.
absl::StatusOr<nlohmann::ordered_json> CrossValidate(const HeldOutEstimator& held_out, int dataset,
                                                     const Workers& workers,
                                                     ErrorsByMethod& errors);

}  // namespace fathom
