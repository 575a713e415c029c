#pragma once

#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace fathom {

inline bool IsPng(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

// The file with only the chunks that bear on its pixels and their orientation. OpenCV allocates
// whatever length a chunk declares, and libpng inflates every text, so a small file could take
// gigabytes.
absl::StatusOr<std::string> EssentialPng(std::string_view bytes);

}  // namespace fathom
