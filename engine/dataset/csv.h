#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

struct CsvRow {
  int line;
  std::vector<std::string> cells;  // One for each wanted column; empty where the file has none.
};

// Reads a table as spreadsheets save it. The header is the first row that names the first
// `required` of `columns`, in any order and letter case, separated by commas, semicolons or tabs.
// Rows above it, blank rows and other columns are passed over, and cells are trimmed.
absl::StatusOr<std::vector<CsvRow>> ReadCsv(std::string_view text,
                                            std::span<const std::string_view> columns,
                                            int required);

}  // namespace fathom
