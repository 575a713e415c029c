// Keeps a worse model from replacing the model in service.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/progress.h"
#include "engine/base/given_camera.h"
#include "engine/dataset/dataset.h"
#include "engine/model/model.h"

namespace fathom {

struct Validation {
  Dataset dataset;
  std::optional<double> depth_units_per_metre;
  GivenCamera camera;
};

// Reads every pair, so that a problem shows before training and not after it.
absl::Status CheckValidation(const Validation& validation, const Workers& workers);

struct Comparison {
  std::optional<std::string> objection;  // This says why the candidate should not be published.
  std::string summary;
};

// Compares `candidate` with the highest valid version in `store`, each using its best method. A
// candidate whose scale is off by more than a factor of two gets an objection even in an empty
// store.
absl::StatusOr<Comparison> CompareWithCurrent(const Model& candidate, const fs::path& store,
                                              const Validation& validation, const Workers& workers);

// Returns whether the candidate's mean error is higher by more than 5%, and by more than two
// standard errors of the per-image differences.
bool IsClearlyWorse(const Eigen::ArrayXd& candidate, const Eigen::ArrayXd& current);

}  // namespace fathom
