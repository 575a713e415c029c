#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/files.h"

namespace fathom {

// Returns the bearer token on each line that is not blank, and fails if there is none. Tokens are
// secrets, so error messages never quote them.
absl::StatusOr<std::vector<std::string>> ParseTokens(std::string_view text);
absl::StatusOr<std::vector<std::string>> ReadTokens(const fs::path& file);

}  // namespace fathom
