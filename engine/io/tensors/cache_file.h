// Files that only save time. Each is a signature, tensors and a checksum. One that can't be written
// is done without, and one that is damaged counts as absent.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/base/files.h"
#include "engine/io/tensors/reader.h"
#include "engine/io/tensors/writer.h"

namespace fathom {

// $FATHOM_CACHE, or fathom/ in the user's cache.
fs::path UserCacheFolder();

// The file appears whole or not at all.
void WriteCacheFile(const fs::path& path, absl::FunctionRef<void(TensorWriter&)> visit);

// True for a regular file that Keep() wrote, in any version of the format.
bool IsCacheFile(const fs::path& path);

// Deletes `path` if it is such a file, and leaves anything else alone.
void DeleteCacheFile(const fs::path& path);

// After false, what `visit` has read is not to be used.
[[nodiscard]] bool ReadCacheFile(const fs::path& path,
                                 absl::FunctionRef<void(TensorReader&)> visit);

}  // namespace fathom
