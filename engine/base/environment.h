#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace fathom {

// Returns the value of an environment variable. An empty variable counts as unset.
inline std::optional<std::string> Environment(const char* name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): none is set after start-up.
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace fathom
