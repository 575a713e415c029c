// Reads pairs.csv, in which a user lists the pairs.
#include <array>
#include <cmath>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/layouts/csv.h"
#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

constexpr auto kColumns =
    std::to_array<std::string_view>({"image", "depth", "scene", "fx", "fy", "cx", "cy"});
constexpr int kFirstLensColumn = 3;

// Returns nullopt if the row's fx, fy, cx and cy are all blank.
absl::StatusOr<std::optional<CameraCalibration>> ReadIntrinsics(const CsvRow& row) {
  std::array<double, 4> values{};
  bool given = false;
  for (int i = 0; i < values.size(); ++i) {
    const std::string& cell = row.cells[kFirstLensColumn + i];
    if (cell.empty()) continue;
    given = true;
    // Spreadsheets in many countries write a decimal comma.
    if (!absl::SimpleAtod(absl::StrReplaceAll(cell, {{",", "."}}), &values[i]) ||
        !std::isfinite(values[i])) {
      return absl::InvalidArgumentError(absl::StrCat(
          "has '", cell, "' for ", kColumns[kFirstLensColumn + i], ", which is not a number"));
    }
  }
  if (!given) return std::nullopt;
  if (row.cells[kFirstLensColumn + 1].empty()) values[1] = values[0];
  if (values[0] <= 0 || values[1] <= 0)
    return absl::InvalidArgumentError("needs a positive fx and fy, or blanks for an unknown lens");
  return CameraCalibration{{values[0], values[1], values[2], values[3]}};
}

absl::StatusOr<PairFiles> ReadRow(const CsvRow& row, const fs::path& folder) {
  for (const int column : {0, 1}) {
    if (row.cells[column].empty())
      return absl::InvalidArgumentError(absl::StrCat("has no ", kColumns[column]));
  }
  PairFiles pair{ListedPath(folder, row.cells[0]), ListedPath(folder, row.cells[1]), row.cells[2]};
  ASSIGN_OR_RETURN(pair.calibration, ReadIntrinsics(row));
  return pair;
}

}  // namespace

absl::StatusOr<bool> ReadPairsCsv(const Folder& folder, const DatasetOptions& /*options*/,
                                  Dataset& dataset) {
  const fs::path list = folder.Find({"pairs.csv"});
  if (list.empty()) return false;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(list));
  ASSIGN_OR_RETURN(const auto rows, About(list.string(), ReadCsv(text, kColumns, 2)));
  if (rows.empty()) dataset.problems.push_back(list.string() + " has a header and no rows");
  for (const CsvRow& row : rows) {
    if (absl::StatusOr<PairFiles> pair = ReadRow(row, folder.path); pair.ok()) {
      dataset.pairs.push_back(*std::move(pair));
    } else {
      dataset.problems.push_back(
          absl::StrCat(list.string(), ": line ", row.line, " ", pair.status().message()));
    }
  }
  return true;
}

}  // namespace fathom
