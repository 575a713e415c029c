#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/files.h"

namespace fathom {

// Bearer tokens, one on each line that is not blank; there is at least one. No error quotes them.
absl::StatusOr<std::vector<std::string>> ParseTokens(std::string_view text);
absl::StatusOr<std::vector<std::string>> ReadTokens(const fs::path& file);

}  // namespace fathom
