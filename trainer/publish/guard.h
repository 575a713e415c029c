// Keeping a worse model from replacing the one in service.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/progress.h"
#include "engine/dataset/dataset.h"
#include "engine/model/model.h"

namespace fathom {

struct Validation {
  Dataset dataset;
  std::optional<double> depth_units_per_metre;
  std::optional<double> fov_degrees;
};

// Reads every pair, so that a problem shows before training and not after it.
absl::Status CheckValidation(const Validation& validation, const Workers& workers);

struct Comparison {
  std::optional<std::string> objection;  // Why the candidate should not be published.
  std::string summary;
};

// Of `candidate` with the highest valid version in `store`, each by its best method. A
// candidate whose metres are off by over a factor of two is objected to even if it is the first.
absl::StatusOr<Comparison> CompareWithCurrent(const Model& candidate, const fs::path& store,
                                              const Validation& validation, const Workers& workers);

// By over 5%, and by over two standard errors of the images' differences.
bool IsClearlyWorse(const Eigen::ArrayXd& candidate, const Eigen::ArrayXd& current);

}  // namespace fathom
