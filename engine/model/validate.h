#pragma once

#include "engine/base/status.h"
#include "engine/model/parameters.h"

namespace fathom {

// Holds the fields of a StoredView that must be checked. They are read apart, since a large model's
// views stay in its file.
struct ViewHead {
  Camera camera;
  int32_t keypoint_count;
};

// Checks every size and index that estimation relies on. A checksum shows only that a file is
// unchanged, not that its sizes and indices are safe to use.
absl::Status Validate(const ModelParameters& model, std::span<const ViewHead> views = {});

}  // namespace fathom
