#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Fits a feature Gaussian to each data set that is large enough. Each Gaussian's distance limit
// admits nearly all images of held-out scenes.
absl::StatusOr<std::vector<FeatureGaussian>> FitGaussians(
    const TrainingSet& set, const Index& index, absl::FunctionRef<bool(int pair)> has_statistics,
    absl::FunctionRef<absl::StatusOr<RowVector>(int pair)> statistics_of, const Workers& workers);

}  // namespace fathom
