// One model version on disk. docs/model-format.md describes the bytes.
#pragma once

#include <string_view>

#include "engine/base/files.h"
#include "engine/model/model.h"
#include "engine/model/sections.h"

namespace fathom {

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr std::string_view kManifestFile = "manifest.json";

// Writes and syncs manifest.json and model.bin in `folder`, which exists.
absl::Status WriteModel(const Model& model, const fs::path& folder,
                        Precision precision = Precision::kSingle);

// Copies the model into memory, so its files may change afterwards. A damaged or incomplete
// version is DATA_LOSS, and one in a newer format is FAILED_PRECONDITION.
absl::StatusOr<Model> ReadModel(const fs::path& folder);

// The same from the contents of the two files.
absl::StatusOr<Model> ParseModel(std::string_view manifest, std::string_view data);

}  // namespace fathom
