#include "engine/dataset/layouts/csv.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

namespace fathom {
namespace {

// Consumes a quoted cell, starting after its opening quote. Returns false if it is never closed.
bool TakeQuoted(std::string_view& text, std::string& cell) {
  for (size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    cell += text.substr(0, quote);
    text.remove_prefix(quote + 1);
    if (!absl::ConsumePrefix(&text, "\"")) return true;
    cell += '"';
  }
  return false;
}

// Splits `text` into rows and cells as in RFC 4180, except that lines must end in '\n'.
absl::StatusOr<std::vector<CsvRow>> SplitRows(std::string_view text, char separator) {
  const std::string ends = {separator, '\n'};
  std::vector<CsvRow> rows = {{.line = 1}};
  for (int line = 1;;) {
    std::string cell;
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (absl::ConsumePrefix(&text, "\"") && !TakeQuoted(text, cell)) {
      return absl::InvalidArgumentError(absl::StrCat("line ", line, ": a quote is never closed"));
    }
    line += std::ranges::count(cell, '\n');
    const size_t end = text.find_first_of(ends);
    cell += text.substr(0, end);
    rows.back().cells.emplace_back(absl::StripAsciiWhitespace(cell));
    if (end == std::string_view::npos) return rows;
    if (text[end] == '\n') rows.push_back({.line = ++line});
    text.remove_prefix(end + 1);
  }
}

// Returns the index in `row` of each of `columns`, or SIZE_MAX if the column is absent.
std::vector<size_t> Locate(const CsvRow& row, std::span<const std::string_view> columns) {
  std::vector<size_t> places;
  for (const std::string_view column : columns) {
    const auto named = [&](const std::string& cell) {
      return absl::EqualsIgnoreCase(cell, column);
    };
    const auto found = std::ranges::find_if(row.cells, named);
    places.push_back(found == row.cells.end() ? SIZE_MAX : found - row.cells.begin());
  }
  return places;
}

std::optional<std::vector<CsvRow>> Select(const std::vector<CsvRow>& rows,
                                          std::span<const std::string_view> columns, int required) {
  std::vector<size_t> places;
  std::vector<CsvRow> selected;
  for (const CsvRow& row : rows) {
    if (const auto named = Locate(row, columns);
        std::count(named.begin(), named.begin() + required, SIZE_MAX) == 0) {
      places = named;  // This row is a header, which repeats if two files were concatenated.
      continue;
    }
    CsvRow wanted{.line = row.line};
    for (const size_t place : places) {
      wanted.cells.push_back(place < row.cells.size() ? row.cells[place] : "");
    }
    if (!std::ranges::all_of(wanted.cells, &std::string::empty)) selected.push_back(wanted);
  }
  if (places.empty()) return std::nullopt;
  return selected;
}

}  // namespace

absl::StatusOr<std::vector<CsvRow>> ReadCsv(std::string_view text,
                                            std::span<const std::string_view> columns,
                                            int required) {
  const std::string plain =
      absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
  absl::Status status;
  for (const char separator : {',', ';', '\t'}) {
    const absl::StatusOr<std::vector<CsvRow>> rows = SplitRows(plain, separator);
    status.Update(rows.status());
    if (!rows.ok()) continue;
    if (auto selected = Select(*rows, columns, required)) return *std::move(selected);
  }
  RETURN_IF_ERROR(status);
  return absl::InvalidArgumentError(
      absl::StrCat("no row names the columns ", absl::StrJoin(columns.first(required), " and "),
                   "; save it as UTF-8 with the header ", absl::StrJoin(columns, ",")));
}

}  // namespace fathom
