// Reads and writes cache files, which hold a signature, tensors and a checksum. A cache only saves
// time, so a failed write is ignored, and a damaged file counts as absent.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/base/files.h"
#include "engine/io/tensors/reader.h"
#include "engine/io/tensors/writer.h"

namespace fathom {

// Returns $FATHOM_CACHE if it is set, and otherwise fathom/ in the user's cache folder.
fs::path UserCacheFolder();

// Writes the tensors that `visit` names. The file appears whole or not at all.
void WriteCacheFile(const fs::path& path, absl::FunctionRef<void(TensorWriter&)> visit);

// Returns true for a regular file that WriteCacheFile() wrote, in any version of the format.
bool IsCacheFile(const fs::path& path);

// Deletes `path` if it is a cache file, and leaves anything else alone.
void DeleteCacheFile(const fs::path& path);

// Returns false if the file is missing or damaged. The values that `visit` read are then invalid.
[[nodiscard]] bool ReadCacheFile(const fs::path& path,
                                 absl::FunctionRef<void(TensorReader&)> visit);

}  // namespace fathom
