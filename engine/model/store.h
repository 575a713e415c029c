// A model store is a folder of numbered versions: MODELS/1/, MODELS/2/, ...
#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/files.h"
#include "engine/model/model.h"

namespace fathom {

// Returns the version numbers, highest first. A store that does not exist yet has none.
absl::StatusOr<std::vector<int64_t>> ListVersions(const fs::path& store);

fs::path VersionFolder(const fs::path& store, int64_t version);

absl::StatusOr<Model> LoadVersion(const fs::path& store, int64_t version);

// Creates the store if need be, and fails if it can't be written to.
absl::Status PrepareStore(const fs::path& store);

// Adds `model` under a version number that the store has never used, and returns the number. The
// version appears whole or not at all, even after a crash or a power cut. A lock serializes
// concurrent publishers.
absl::StatusOr<int64_t> Publish(const Model& model, const fs::path& store);

// Keeps the `keep` highest versions that can be loaded, and deletes the versions below them. Two
// numbers for one folder count once. Symbolic links, the versions that they point to, and files
// that Publish() did not write are never deleted.
absl::Status Prune(const fs::path& store, int keep);

}  // namespace fathom
