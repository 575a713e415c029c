// What the layouts share, and the one that lists its pairs.
#include "engine/dataset/layouts.h"

#include <algorithm>
#include <array>
#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/csv.h"

namespace fathom {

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
  constexpr auto kColumns = std::to_array<std::string_view>({"image", "depth", "scene"});
  const fs::path list = folder.Find({"pairs.csv"});
  if (list.empty()) return false;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(list));
  ASSIGN_OR_RETURN(const auto rows, About(list.string(), ReadCsv(text, kColumns, 2)));
  const auto resolve = [&](const std::string& cell) {
    return folder.path / absl::StrReplaceAll(cell, {{"\\", "/"}});
  };
  for (const CsvRow& row : rows) {
    if (row.cells[0].empty() || row.cells[1].empty()) {
      dataset.problems.push_back(absl::StrCat(list.string(), ": line ", row.line, " has no ",
                                              kColumns[row.cells[0].empty() ? 0 : 1]));
    } else {
      dataset.pairs.push_back({resolve(row.cells[0]), resolve(row.cells[1]), row.cells[2]});
    }
  }
  return true;
}

}  // namespace fathom
