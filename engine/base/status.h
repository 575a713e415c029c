// Helpers for absl::Status, the one way that errors travel in Fathom.
#pragma once

#include <exception>
#include <new>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

#define FATHOM_JOIN_EXPANDED(a, b) a##b
#define FATHOM_JOIN(a, b) FATHOM_JOIN_EXPANDED(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FATHOM_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                               \
  if (!result.ok()) return result.status();                 \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, expression) \
  FATHOM_ASSIGN_OR_RETURN(FATHOM_JOIN(result_, __LINE__), target, expression)

namespace fathom {

// Puts "<subject>: " before the message of a failure.
inline absl::Status About(std::string_view subject, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(subject, ": ", status.message())};
}

template <class T>
absl::StatusOr<T> About(std::string_view subject, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return About(subject, result.status());
}

// Returns INVALID_ARGUMENT, with the name, value and range, unless least <= value <= most.
inline absl::Status CheckRange(std::string_view name, double value, double min, double max) {
  if (value >= min && value <= max) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " is ", value, ", and must be from ", min, " to ", max));
}

// Runs `function`, which returns a status, and converts a library's exception to a status with
// `code`. Running out of memory is always RESOURCE_EXHAUSTED.
template <class Function>
auto CatchAs(absl::StatusCode code, const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::Status(code, error.what());
  }
}

}  // namespace fathom
