// Reads the value of an option from text, as a user types it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

// Quotes a value for an error, and shortens it, since it may be a whole file.
std::string Quoted(std::string_view text);

// Returns the index of `text` among `choices`, whatever its letter case.
absl::StatusOr<int> ParseChoice(std::string_view text, std::span<const std::string_view> choices);

// Reads as many numbers as `form` has names, with commas between.
absl::StatusOr<std::vector<double>> ParseNumbers(std::string_view text, std::string_view form);

absl::StatusOr<double> ParseNumber(std::string_view text);
absl::StatusOr<int> WholeNumber(double value);

// A flag without a value is on.
absl::StatusOr<bool> ParseFlag(std::string_view text);

}  // namespace fathom
