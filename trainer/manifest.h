#pragma once

#include <span>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "engine/model/model.h"
#include "trainer/head_start.h"
#include "trainer/training_set.h"

namespace fathom {

// Model::manifest. `scores` are CrossValidate()'s for each data set, and `start` may be null.
std::string MakeManifest(const TrainingSet& set, const Model& model,
                         std::span<const nlohmann::ordered_json> scores, const HeadStart* start);

}  // namespace fathom
