#pragma once

#include "engine/base/status.h"
#include "engine/model/parameters.h"

namespace fathom {

// Checks every size and index that estimation relies on. A checksum shows only that a file is
// unchanged, not that its sizes and indices are safe to use.
absl::Status Validate(const ModelParameters& model);

}  // namespace fathom
