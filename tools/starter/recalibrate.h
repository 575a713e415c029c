#pragma once

#include <vector>

#include "common/progress.h"
#include "engine/base/files.h"
#include "engine/model/parameters.h"

namespace fathom {

// Condensing changes the inputs of the uncertainty networks. This scales the interval of each
// quality of `accurate`, so that it again covers 90% of the `unseen` pairs in `folder`.
absl::Status Recalibrate(const fs::path& folder, const std::vector<bool>& unseen,
                         const Workers& workers, ModelParameters& model);

}  // namespace fathom
