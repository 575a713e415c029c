#include "engine/dataset/dataset.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include <absl/strings/match.h>

#include "engine/dataset/layouts.h"
#include "engine/dataset/nyu.h"
#include "engine/dataset/units.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

// The first reader that recognises a folder's layout reads the whole folder.
constexpr std::array kLayouts = {ReadPairsCsv, ReadTum, ReadMake3d, ReadParallelFolders, ReadNyu};

// Returns the subfolders to look in next.
absl::StatusOr<std::vector<fs::path>> ReadFolder(const Folder& folder, Split split,
                                                 Dataset& dataset) {
  for (const auto read : kLayouts) {
    ASSIGN_OR_RETURN(const bool known, read(folder, split, dataset));
    if (known) return std::vector<fs::path>();
  }
  const std::vector<fs::path> others = OtherSplits(folder, split);
  if (others.empty()) {
    ASSIGN_OR_RETURN(const bool paired, ReadPairedFiles(folder, split, dataset));
    if (!paired && std::ranges::any_of(folder.files, HasImageExtension)) {
      dataset.notes.push_back(folder.path.string() +
                              ": passed over, since its images are in no layout of a data set");
    }
  }
  std::vector<fs::path> next;
  std::ranges::set_difference(folder.folders, others, std::back_inserter(next));
  return next;
}

// Calls ReadFolder(). A folder that can't be listed is recorded as a problem, and the search goes
// on.
absl::StatusOr<std::vector<fs::path>> TryFolder(const fs::path& path, Split split,
                                                Dataset& dataset) {
  try {
    return ReadFolder(Folder(path), split, dataset);
  } catch (const fs::filesystem_error& error) {
    dataset.problems.push_back(absl::StrCat(error.path1().string(), ": ", error.code().message()));
    return std::vector<fs::path>();
  }
}

// Resolves symbolic links and dots in as much of `path` as exists.
fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path.lexically_normal() : resolved;
}

// Drops duplicate pairs. A duplicate would be scored twice, and retrieved as a perfect neighbour of
// the original.
void DropRepeats(Dataset& dataset) {
  std::map<std::string, fs::path> depth_of_image;
  std::erase_if(dataset.pairs, [&](const PairFiles& pair) {
    const auto [first, added] = depth_of_image.try_emplace(pair.Identity(), pair.depth);
    if (added) return false;
    if (Resolved(first->second) == Resolved(pair.depth)) {
      dataset.repeats.push_back(pair.Name() + ": listed twice");
    } else {
      dataset.problems.push_back(
          absl::StrCat(pair.Name(), ": listed twice, the second time with ", pair.depth.string()));
    }
    return true;
  });
}

absl::Status Gather(Split split, Dataset& dataset) {
  constexpr int kMaxLevels = 6;
  std::set<fs::path> walked;                            // Symbolic links can form a cycle.
  std::vector<std::pair<fs::path, size_t>> recordings;  // Folders, with their first pair's index.
  for (std::deque<std::pair<fs::path, int>> pending = {{dataset.folder, 0}}; !pending.empty();
       pending.pop_front()) {
    const auto& [path, level] = pending.front();
    if (!walked.insert(Resolved(path)).second) continue;
    const size_t first = dataset.pairs.size();
    ASSIGN_OR_RETURN(const std::vector<fs::path> next, TryFolder(path, split, dataset));
    if (dataset.pairs.size() > first) recordings.emplace_back(path, first);
    for (const fs::path& part : next) {
      if (level < kMaxLevels) {
        pending.emplace_back(part, level + 1);
      } else {
        dataset.notes.push_back(
            absl::StrCat(part.string(), ": passed over, since it is over ", kMaxLevels, " deep"));
      }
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
  DropRepeats(dataset);
  RETURN_IF_ERROR(FindUnits(dataset));
  return dataset;
}

}  // namespace

std::string PairFiles::Name() const {
  return record ? absl::StrCat(image.string(), "#", *record + 1) : image.string();
}

std::string PairFiles::Identity() const {
  return PairFiles{.image = Resolved(image), .record = record}.Name();
}

std::string DatasetName(const fs::path& folder) {
  const fs::path whole = fs::canonical(folder);
  return whole.parent_path().filename() / whole.filename();
}

absl::StatusOr<Dataset> OpenDataset(const fs::path& path, Split split) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&] { return Open(path, split); });
}

}  // namespace fathom
