#include "common/option_values.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace fathom {

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxShown = 80;
  return absl::StrCat("'", text.substr(0, kMaxShown), text.size() > kMaxShown ? "...'" : "'");
}

absl::StatusOr<double> ParseNumber(std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<double> numbers, ParseNumbers(text, ""));
  return numbers[0];
}

absl::StatusOr<int> WholeNumber(double value) {
  if (value == std::floor(value) && std::abs(value) < 1e9) return static_cast<int>(value);
  return absl::InvalidArgumentError(absl::StrCat(value, " is not a whole number of usual size"));
}

absl::StatusOr<bool> ParseFlag(std::string_view text) {
  bool on = true;
  if (text.empty() || absl::SimpleAtob(text, &on)) return on;
  return absl::InvalidArgumentError(Quoted(text) + " is neither true nor false");
}

absl::StatusOr<int> ParseChoice(std::string_view text, std::span<const std::string_view> choices) {
  const auto choice =
      std::ranges::find(choices, absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)));
  if (choice != choices.end()) return choice - choices.begin();
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not one of ", absl::StrJoin(choices, ",")));
}

absl::StatusOr<std::vector<double>> ParseNumbers(std::string_view text, std::string_view form) {
  const int count = std::ranges::count(form, ',') + 1;
  std::vector<double> numbers;
  bool valid = true;
  for (const std::string_view word : absl::StrSplit(text, absl::MaxSplits(',', count)))
    valid &= absl::SimpleAtod(word, &numbers.emplace_back()) && std::abs(numbers.back()) < 1e30;
  if (valid && numbers.size() == count) return numbers;
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(text), count == 1 ? " is not a number" : absl::StrCat(" is not the numbers ", form)));
}

}  // namespace fathom
