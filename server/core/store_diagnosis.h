#pragma once

#include "engine/base/files.h"

namespace fathom {

// Says why `store` offers no model version. The code is INVALID_ARGUMENT if the path is of the
// wrong kind, so that waiting is of no use, and NOT_FOUND if a training may yet fill it.
absl::Status WhyNoVersion(const fs::path& store);

}  // namespace fathom
