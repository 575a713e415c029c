#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "engine/model/parameters.h"
#include "trainer/cache/warm_start.h"
#include "trainer/fit/decodings.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

// Returns the JSON for Model::manifest. `scores` has CrossValidate()'s result for each data set,
// and `start` may be null.
std::string MakeManifest(const TrainingSet& set, const ModelParameters& model,
                         const nlohmann::ordered_json& scores, const Decodings& decodings,
                         const WarmStart* start);

}  // namespace fathom
