#pragma once

#include "common/progress.h"
#include "engine/base/files.h"
#include "engine/stages/backbone/decoder.h"

namespace fathom {

// Trains the starter's decoder from nothing, at every quality. `views` is the data set that
// tools/adapters writes: augmented rooms and outdoor scenes, with cut-outs pasted at known depths.
absl::StatusOr<Decoder> FitGeneralDecoder(const Backbone& backbone, const fs::path& views,
                                          const Workers& workers);

}  // namespace fathom
