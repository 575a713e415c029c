// Checks measurements against each other and against the picture, before they are believed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/stages/align/sites.h"

namespace fathom {

// `errors` has each sample's log depth less the estimate's.

// Returns ErrorModel::shape, as the samples and its `prior` together put it.
float EstimateShapeError(const SiteGrid& sites, std::span<const Sample> samples,
                         const Eigen::VectorXf& errors, float prior);

// Returns the indices of the samples whose errors agree with those of some of their neighbours.
std::vector<int> FindInliers(const SiteGrid& sites, std::span<const Sample> samples,
                             const Eigen::VectorXf& errors, float shape_error);

// Returns whether the samples clearly do not rise and fall where the estimate does. Few samples, or
// a flat scene, cannot show that.
bool AreUnlikeEstimate(std::span<const Sample> samples, const Eigen::VectorXf& errors);

// Returns how much more the picture's colour changes at the steps of dense samples than elsewhere.
// That is about 1 if they are of another picture. It is unknown if they have few steps.
std::optional<float> ContrastAtSteps(const SiteGrid& sites, std::span<const Sample> samples);

}  // namespace fathom
