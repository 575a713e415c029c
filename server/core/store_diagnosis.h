#pragma once

#include "engine/base/files.h"

namespace fathom {

// Says why `store` has no model version. The code is INVALID_ARGUMENT if the path is of the wrong
// kind, so that waiting is useless, and NOT_FOUND if a training may still add a version.
absl::Status WhyNoVersion(const fs::path& store);

}  // namespace fathom
