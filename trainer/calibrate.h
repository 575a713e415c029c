// Fits the parts of a model that judge its estimates, on estimates of held-out pairs.
#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "program/progress.h"
#include "trainer/rehearsal.h"

namespace fathom {

// Returns each data set's cross-validated scores. `rehearsal` refers to `model`.
absl::StatusOr<std::vector<nlohmann::ordered_json>> Calibrate(const Rehearsal& rehearsal,
                                                              const Workers& workers, Model& model);

}  // namespace fathom
