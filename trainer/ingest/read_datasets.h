#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/progress.h"
#include "engine/model/parameters.h"
#include "trainer/ingest/training_set.h"

namespace fathom {

struct IngestOptions {
  std::vector<fs::path> datasets;
  std::optional<double> depth_units_per_metre;
  GivenCamera camera;   // This applies to every image, and overrules a data set's own.
  bool strict = false;  // If true, a pair that would be left out is an error.
  bool allow_misaligned = false;
  bool all_frames = false;  // If true, long runs of consecutive frames are not thinned.
  BagTopics topics;
  // This callback reports the pairs that are left out, and any assumptions made about the data.
  std::function<void(std::string_view)> warn = [](std::string_view) {};

  absl::StatusOr<Dataset> Open(const fs::path& path, Split split = Split::kTrain) const {
    return OpenDataset(path, {split, topics, /*cache_frames=*/true});
  }
};

// Lists the data sets' pairs, and reads each into the model's views, cameras and coarse depths.
absl::StatusOr<TrainingSet> ReadDatasets(const IngestOptions& options, const Workers& workers,
                                         ModelParameters& model);

}  // namespace fathom
