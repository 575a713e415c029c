// From data sets to a model. The same data, options and head start give the same model, byte for
// byte, whatever the number of threads.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "program/progress.h"
#include "trainer/fit_decoders.h"

namespace fathom {

struct TrainOptions {
  std::vector<fs::path> datasets;
  std::optional<double> depth_units_per_metre;
  std::optional<double> fov_degrees;  // Horizontal, for every image. By default, from EXIF.

  std::shared_ptr<const Backbone> backbone;  // Without one, the model lacks `accurate`.
  Lessons lessons;

  fs::path cache;       // A folder for what makes the next training faster; empty for none.
  bool afresh = false;  // Takes no head start from it.
  bool strict = false;  // Fail on pairs that would only be left out.
  bool allow_misaligned = false;
  Workers workers;
  // Of pairs left out, and of what was assumed.
  std::function<void(std::string_view)> warn = [](std::string_view) {};
  // Takes the finished model. Nothing in the cache is replaced or deleted unless this succeeds.
  std::function<absl::Status(const Model&)> publish = [](const Model&) { return absl::OkStatus(); };
};

absl::StatusOr<Model> Train(const TrainOptions& options);

}  // namespace fathom
