// A folder of model versions: MODELS/1/, MODELS/2/, ...
#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/files.h"
#include "engine/model/model.h"

namespace fathom {

// Highest first. A store that does not exist yet has none.
absl::StatusOr<std::vector<int64_t>> ListVersions(const fs::path& store);

fs::path VersionFolder(const fs::path& store, int64_t version);

absl::StatusOr<Model> LoadVersion(const fs::path& store, int64_t version);

// Creates the store if need be, and fails if it can't be written to.
absl::Status PrepareStore(const fs::path& store);

// Adds `model` under a number that the store has never used, and returns it. The version appears
// whole or not at all, whenever the process or the machine stops. Publishers take turns.
absl::StatusOr<int64_t> Publish(const Model& model, const fs::path& store);

// Deletes the versions below the `keep` highest that can be loaded. Two numbers for one folder
// count once. Links stay, as do the versions that they lead to and any file that Publish() did not
// write.
absl::Status Prune(const fs::path& store, int keep);

}  // namespace fathom
