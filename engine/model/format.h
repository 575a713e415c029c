// One model version on disk. docs/model-format.md describes the bytes.
#pragma once

#include "engine/base/files.h"
#include "engine/model/model.h"

namespace fathom {

inline constexpr uint32_t kFormatVersion = 1;

// Writes and syncs manifest.json and model.bin in `folder`, which exists.
absl::Status WriteModel(const Model& model, const fs::path& folder);

// Copies the model into memory, so its files may change afterwards. A damaged or incomplete
// version is DATA_LOSS, and one in a newer format is FAILED_PRECONDITION.
absl::StatusOr<Model> ReadModel(const fs::path& folder);

}  // namespace fathom
