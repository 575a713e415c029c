#pragma once

#include <map>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "common/progress.h"
#include "trainer/validate/fit_confidence.h"

namespace fathom {

using ErrorsByMethod = std::map<std::pair<Method, Quality>, std::vector<ErrorSample>>;

// Estimates one data set's pairs under each kind of holdout, and adds samples of the errors to
// `errors`. Returns scores by fold kind and then by method, with the mean-depth baseline first and
// the starter last.
absl::StatusOr<nlohmann::ordered_json> CrossValidate(const HeldOutEstimator& held_out, int dataset,
                                                     const Workers& workers,
                                                     ErrorsByMethod& errors);

}  // namespace fathom
