// Reads CSV files. The parser is our own because users' files come from spreadsheets, which vary
// the separator, the line ends and the position of the header, and may add a byte order mark.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

struct CsvRow {
  int line;
  std::vector<std::string> cells;  // One per requested column; empty if the file lacks it.
};

// Reads `columns` from a table separated by commas, semicolons or tabs. The header is the first row
// that names the first `required` of `columns`, in any order and letter case. Rows above the
// header, blank rows and other columns are skipped, and cells are trimmed.
absl::StatusOr<std::vector<CsvRow>> ReadCsv(std::string_view text,
                                            std::span<const std::string_view> columns,
                                            int required);

}  // namespace fathom
