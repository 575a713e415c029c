// Turns data sets into a model. The same data, options and warm start give the same model, byte for
// byte, whatever the number of threads.
#pragma once

#include <functional>

#include "common/progress.h"
#include "trainer/fit/foundation.h"
#include "trainer/ingest/read_datasets.h"

namespace fathom {

struct TrainOptions {
  IngestOptions ingest;
  Foundation foundation;
  fs::path cache;       // This folder speeds up the next training. An empty path disables it.
  bool afresh = false;  // If true, the cached warm start is ignored.
  Workers workers;
  // This callback receives the finished model. Nothing in the cache is replaced or deleted unless
  // the callback succeeds.
  std::function<absl::Status(const Model&)> publish = [](const Model&) { return absl::OkStatus(); };
};

absl::StatusOr<Model> Train(const TrainOptions& options);

}  // namespace fathom
