// Turns data sets into a model. The same data, options and warm start give the same model, byte for
// byte, whatever the number of threads.
#pragma once

#include <functional>
#include <memory>

#include "trainer/fit/fit_decoders.h"
#include "trainer/ingest/read_datasets.h"

namespace fathom {

struct TrainOptions {
  IngestOptions ingest;
  std::shared_ptr<const Backbone> backbone;  // Without one, the model lacks `accurate`.
  AuxiliaryData auxiliary;
  fs::path cache;       // This folder keeps what speeds up the next training. It may be empty.
  bool afresh = false;  // The cache's warm start is then not used.
  Workers workers;
  // This takes the finished model. Nothing in the cache is replaced or deleted unless it succeeds.
  std::function<absl::Status(const Model&)> publish = [](const Model&) { return absl::OkStatus(); };
};

absl::StatusOr<Model> Train(const TrainOptions& options);

}  // namespace fathom
