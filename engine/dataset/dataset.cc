#include "engine/dataset/dataset.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/csv.h"
#include "engine/dataset/layouts.h"

namespace fathom {
namespace {

// The first that knows a folder reads it.
constexpr std::array kLayouts = {ReadPairsCsv, ReadTum,         ReadNyu,
                                 ReadMake3d,   ReadTwinFolders, ReadTwinFiles};

// Where to look next, in a folder that is no data set itself.
std::vector<fs::path> PartsOf(const Folder& folder, Split split) {
  const fs::path train = folder.Find({"train", "training"});
  const fs::path test = folder.Find({"test", "testing", "val", "validation"});
  if (train.empty() || test.empty()) return folder.folders;
  return {split == Split::kTrain ? train : test};
}

absl::StatusOr<bool> ReadAnyLayout(const Folder& folder, Split split, Dataset& dataset) {
  for (const auto read : kLayouts) {
    ASSIGN_OR_RETURN(const bool known, read(folder, split, dataset));
    if (known) return true;
  }
  return false;
}

absl::Status Gather(Split split, Dataset& dataset) {
  constexpr int kMostLevels = 4;
  std::set<fs::path> walked;                            // Links can lead in a circle.
  std::vector<std::pair<fs::path, size_t>> recordings;  // Each with the index of its first pair.
  for (std::deque<std::pair<fs::path, int>> pending = {{dataset.folder, 0}}; !pending.empty();
       pending.pop_front()) {
    const auto& [path, level] = pending.front();
    if (!walked.insert(fs::canonical(path)).second) continue;
    const Folder folder(path);
    const size_t first = dataset.pairs.size();
    ASSIGN_OR_RETURN(const bool known, ReadAnyLayout(folder, split, dataset));
    if (known) {
      recordings.emplace_back(path, first);
    } else if (level < kMostLevels) {
      for (const fs::path& part : PartsOf(folder, split)) pending.emplace_back(part, level + 1);
    }
  }
  if (recordings.empty()) {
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
  const bool inside =
      fs::is_regular_file(path) &&
      (Extension(path) == ".mat" || absl::EqualsIgnoreCase(path.filename().string(), "pairs.csv"));
  Dataset dataset{.folder = inside ? fs::absolute(path).parent_path() : path};
  if (!fs::is_directory(dataset.folder))
    return absl::NotFoundError(absl::StrCat(path.string(), ": no such folder"));
  RETURN_IF_ERROR(Gather(split, dataset));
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
