#include "engine/dataset/dataset.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/csv.h"
#include "engine/dataset/layouts.h"
#include "engine/dataset/nyu.h"
#include "engine/decode/image.h"

namespace fathom {
namespace {

// The first that knows a folder reads all of it.
constexpr std::array kLayouts = {ReadPairsCsv, ReadTum, ReadMake3d, ReadTwinFolders, ReadNyu};

// Returns the subfolders to look in next.
absl::StatusOr<std::vector<fs::path>> ReadFolder(const Folder& folder, Split split,
                                                 Dataset& dataset) {
  for (const auto read : kLayouts) {
    ASSIGN_OR_RETURN(const bool known, read(folder, split, dataset));
    if (known) return std::vector<fs::path>();
  }
  const std::vector<fs::path> others = OtherSplits(folder, split);
  if (others.empty()) {
    ASSIGN_OR_RETURN(const bool paired, ReadTwinFiles(folder, split, dataset));
    if (!paired && std::ranges::any_of(folder.files, HasImageExtension)) {
      dataset.notes.push_back(folder.path.string() +
                              ": passed over, since its images are in no layout of a data set");
    }
  }
  std::vector<fs::path> next;
  std::ranges::set_difference(folder.folders, others, std::back_inserter(next));
  return next;
}

absl::Status Gather(Split split, Dataset& dataset) {
  constexpr int kMostLevels = 4;
  std::set<fs::path> walked;                            // Links can lead in a circle.
  std::vector<std::pair<fs::path, size_t>> recordings;  // Each with the index of its first pair.
  for (std::deque<std::pair<fs::path, int>> pending = {{dataset.folder, 0}}; !pending.empty();
       pending.pop_front()) {
    const auto& [path, level] = pending.front();
    if (!walked.insert(fs::canonical(path)).second) continue;
    const size_t first = dataset.pairs.size();
    ASSIGN_OR_RETURN(const std::vector<fs::path> next, ReadFolder(Folder(path), split, dataset));
    if (dataset.pairs.size() > first) recordings.emplace_back(path, first);
    for (const fs::path& part : next) {
      if (level < kMostLevels) pending.emplace_back(part, level + 1);
    }
  }
  if (recordings.empty() && dataset.problems.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        dataset.folder.string(),
        ": a data set has either pairs.csv, or the folders rgb/ and depth/, or files such as "
        "1.color.jpg and 1.depth.png; or it is TUM, Make3D or NYU as distributed"));
  }
  for (size_t i = 0; i < recordings.size() && recordings.size() > 1; ++i) {
    const size_t end = i + 1 < recordings.size() ? recordings[i + 1].second : dataset.pairs.size();
    for (size_t pair = recordings[i].second; pair < end; ++pair) {
      std::string& scene = dataset.pairs[pair].scene;
      scene = recordings[i].first.lexically_relative(dataset.folder) / scene;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Dataset> Open(const fs::path& path, Split split) {
  const auto named = [&](std::string_view name) {
    return absl::EqualsIgnoreCase(path.filename().string(), name) && fs::exists(path);
  };
  Dataset dataset{.folder = named(kNyuFile) || named("pairs.csv") ? fs::absolute(path).parent_path()
                                                                  : path};
  if (!fs::is_directory(dataset.folder))
    return absl::NotFoundError(absl::StrCat(path.string(), ": no such folder"));
  RETURN_IF_ERROR(named(kNyuFile) ? ReadNyu(Folder(dataset.folder), split, dataset).status()
                                  : Gather(split, dataset));
  if (dataset.pairs.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), " has no pairs", dataset.problems.empty() ? "" : "; ",
                     dataset.problems.empty() ? "" : dataset.problems.front()));
  }
  return dataset;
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

std::string PairFiles::Name() const {
  return record ? absl::StrCat(image.string(), "#", *record + 1) : image.string();
}

std::string DatasetName(const fs::path& folder) {
  const fs::path whole = fs::canonical(folder);
  return whole.parent_path().filename() / whole.filename();
}

absl::StatusOr<Dataset> OpenDataset(const fs::path& path, Split split) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&] { return Open(path, split); });
}

}  // namespace fathom
