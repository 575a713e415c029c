#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/base/files.h"
#include "engine/model/parameters.h"

namespace fathom {

// Calibrates `accurate` as it is served, on the `unseen` pairs in `folder`. It removes the bias of
// the decoder's scale. It then scales each quality's interval to cover 90% again, since condensing
// has changed the inputs of the uncertainty networks.
absl::Status Recalibrate(const fs::path& folder, const std::vector<bool>& unseen,
                         const Workers& workers, ModelParameters& model);

}  // namespace fathom
