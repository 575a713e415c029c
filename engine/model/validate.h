#pragma once

#include "engine/base/status.h"
#include "engine/model/parameters.h"

namespace fathom {

// Checks every size and index that estimation relies on. A checksum shows only that a file is as
// it was written, not that it is safe to follow.
absl::Status Validate(const ModelParameters& model);

}  // namespace fathom
