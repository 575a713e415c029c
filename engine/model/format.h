// Reads and writes one model version on disk. docs/model-format.md describes the format.
#pragma once

#include <string_view>

#include "engine/base/files.h"
#include "engine/io/results/model_files.h"
#include "engine/io/tensors/writer.h"
#include "engine/model/model.h"

namespace fathom {

class Backbone;

inline constexpr uint32_t kFormatVersion = 2;

// Writes and syncs manifest.json and model.bin in `folder`, which must exist.
absl::Status WriteModel(const Model& model, const fs::path& folder,
                        Precision precision = Precision::kSingle);

// The recorded views of about 5,000 pairs take this much.
inline constexpr uint64_t kMaxHeldViewBytes = 256 << 20;

// Copies the model into memory, so its files may change afterwards. If its views would take more
// than `max_held_bytes`, they stay in the file, which may then be deleted but not changed. An older
// format is migrated as it is read, and a newer one is FAILED_PRECONDITION. A damaged or incomplete
// version is DATA_LOSS. Any other error comes from the file system, and may be transient.
absl::StatusOr<Model> ReadModel(const fs::path& folder,
                                uint64_t max_held_bytes = kMaxHeldViewBytes);

// Works like ReadModel(), from the contents of the two files. `backbone` is used if the model holds
// no backbone of its own.
absl::StatusOr<Model> ParseModel(std::string_view manifest, std::string_view data,
                                 std::shared_ptr<const Backbone> backbone = nullptr);

}  // namespace fathom
