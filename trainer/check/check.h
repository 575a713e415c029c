// Shows what the trainer makes of its data sets, from a small sample of each, without training.
#pragma once

#include "trainer/ingest/read_datasets.h"

namespace fathom {

// Prints each data set's layout, pairs, unit, depth range and camera, and writes contact-sheet.png
// in `folder`. Fails if the sample has a fault that would stop the trainer.
absl::Status CheckDatasets(const IngestOptions& options, const fs::path& folder, bool overwrite);

}  // namespace fathom
