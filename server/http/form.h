// Reads multipart/form-data (RFC 7578). The parser is our own because Beast has none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

inline constexpr int kMaxFormFields = 10'000;

struct FormField {
  std::string name;
  std::string_view value;  // This refers to the body.
  bool has_filename = false;
};

// Returns whether a body of this Content-Type is a form. Some clients give any upload that type,
// without the boundary that a form needs.
bool IsForm(std::string_view content_type);

absl::StatusOr<std::vector<FormField>> ParseForm(std::string_view content_type,
                                                 std::string_view body);

}  // namespace fathom
