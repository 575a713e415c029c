// Holds the helpers that the layouts share, and the reader for pairs.csv.
#include "engine/dataset/layouts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/csv.h"

namespace fathom {
namespace {

constexpr auto kColumns =
    std::to_array<std::string_view>({"image", "depth", "scene", "fx", "fy", "cx", "cy"});
constexpr int kFirstLensColumn = 3;

// Returns nullopt if the row's fx, fy, cx and cy are all blank.
absl::StatusOr<std::optional<Intrinsics>> ReadIntrinsics(const CsvRow& row) {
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
  return Intrinsics{values[0], values[1], values[2], values[3]};
}

absl::StatusOr<PairFiles> ReadRow(const CsvRow& row, const fs::path& folder) {
  for (const int column : {0, 1}) {
    if (row.cells[column].empty())
      return absl::InvalidArgumentError(absl::StrCat("has no ", kColumns[column]));
  }
  const auto resolve = [&](const std::string& cell) {
    return folder / absl::StrReplaceAll(cell, {{"\\", "/"}});
  };
  PairFiles pair{resolve(row.cells[0]), resolve(row.cells[1]), row.cells[2]};
  ASSIGN_OR_RETURN(pair.intrinsics, ReadIntrinsics(row));
  return pair;
}

}  // namespace

Folder::Folder(fs::path where) : path(std::move(where)) {
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    std::error_code broken_link;
    (entry.is_directory(broken_link) ? folders : files).push_back(entry.path());
  }
  std::ranges::sort(files);
  std::ranges::sort(folders);
}

fs::path Folder::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto named = [&](const fs::path& entry) {
      return absl::EqualsIgnoreCase(entry.filename().string(), name);
    };
    for (const std::vector<fs::path>* entries : {&folders, &files}) {
      if (const auto found = std::ranges::find_if(*entries, named); found != entries->end())
        return *found;
    }
  }
  return {};
}

std::vector<std::string> Words(std::string_view name) {
  std::vector<std::string> words;
  int last = 0;
  for (const unsigned char c : name) {
    const int kind = absl::ascii_isdigit(c) + 2 * (absl::ascii_isalpha(c) || c > 127);
    if (kind != 0 && kind != last) words.emplace_back();
    if (kind != 0) words.back() += absl::ascii_tolower(c);
    last = kind;
  }
  return words;
}

std::vector<fs::path> OtherSplits(const Folder& folder, Split split) {
  const auto saying = [&](std::initializer_list<std::string_view> any) {
    std::vector<fs::path> found = folder.folders;
    std::erase_if(found, [&](const fs::path& part) {
      const std::vector<std::string> words = Words(part.filename().string());
      return std::ranges::find_first_of(words, any) == words.end();
    });
    return found;
  };
  const std::array parts = {saying({"train", "training"}), saying({"val", "valid", "validation"}),
                            saying({"test", "testing", "eval"})};
  if (parts[0].empty() || (parts[1].empty() && parts[2].empty())) return {};
  const int wanted = static_cast<int>(split);
  std::vector<fs::path> others;
  std::ranges::set_difference(folder.folders, parts[parts[wanted].empty() ? 3 - wanted : wanted],
                              std::back_inserter(others));
  return others;
}

void MatchByKey(std::span<const Keyed> images, std::span<const Keyed> depths, Dataset& dataset) {
  std::map<fs::path, std::array<std::vector<std::string>, 2>> by_key;
  for (const Keyed& image : images) by_key[image.key][0].push_back(image.file);
  for (const Keyed& depth : depths) by_key[depth.key][1].push_back(depth.file);
  for (const auto& [key, files] : by_key) {
    const auto& [image, depth] = files;
    if (image.size() == 1 && depth.size() == 1) {
      dataset.pairs.push_back({image[0], depth[0]});
    } else if (depth.empty()) {
      dataset.problems.push_back(absl::StrJoin(image, ", ") + ": no depth map has this stem");
    } else if (image.empty()) {
      dataset.problems.push_back(absl::StrJoin(depth, ", ") + ": no image has this stem");
    } else {
      dataset.problems.push_back(absl::StrCat(absl::StrJoin(image, ", "), ", ",
                                              absl::StrJoin(depth, ", "),
                                              ": more than one pair has this stem"));
    }
  }
}

absl::StatusOr<bool> ReadPairsCsv(const Folder& folder, Split /*split*/, Dataset& dataset) {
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
