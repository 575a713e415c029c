#include "engine/dataset/dataset.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/units.h"
#include "engine/io/image/image.h"

namespace fathom {
namespace {

struct DatasetLayout {
  std::string_view name;
  LayoutReader* read;
};

// The first reader that recognises a folder's layout reads the whole folder.
constexpr auto kLayouts = std::to_array<DatasetLayout>({{"pairs.csv", ReadPairsCsv},
                                                        {"TUM RGB-D", ReadTum},
                                                        {"Make3D", ReadMake3d},
                                                        {"nerfstudio", ReadNerfstudio},
                                                        {"Record3D", ReadRecord3d},
                                                        {"Stray Scanner", ReadStrayScanner},
                                                        {"ARKitScenes", ReadArkitScenes},
                                                        {"rs-convert", ReadRealSense},
                                                        {"two folders", ReadParallelFolders},
                                                        {"KITTI", ReadKittiDrive},
                                                        {"NYU Depth V2", ReadNyu},
                                                        {"NYU Depth V2 from BTS", ReadNyuOfBts},
                                                        {"ROS 2 bag", ReadRosBags}});

absl::StatusOr<bool> ReadLayout(const Folder& folder, const DatasetOptions& options,
                                Dataset& dataset) {
  for (const auto& [name, read] : kLayouts) {
    ASSIGN_OR_RETURN(const bool known, read(folder, options, dataset));
    if (!known) continue;
    dataset.layouts.emplace(name);
    return true;
  }
  return false;
}

// Returns how to make a recording readable, if `file` is one of a kind that Fathom does not read.
std::string ConversionAdvice(const fs::path& file) {
  static const std::map<std::string, std::string_view> kAdvice = {
      {".r3d", "Record3D's own format is not read; export the recording as EXR + JPG"},
      {".depth", "Record3D's own format is not read; export the recording as EXR + JPG"},
      {".db3", "a bag in SQLite is not read; convert it to MCAP with `ros2 bag convert`"},
      {".bag", "a ROS 1 bag is not read; use rs-convert, or convert it to a ROS 2 bag in MCAP"},
      {".zstd", "a bag that is compressed as a whole is not read; unpack it with `zstd -d`"}};
  const auto found = kAdvice.find(Extension(file));
  if (found == kAdvice.end()) return "";
  return absl::StrCat(file.string(), ": ", found->second);
}

// Returns the subfolders to look in next.
absl::StatusOr<std::vector<fs::path>> ReadFolder(const Folder& folder,
                                                 const DatasetOptions& options, Dataset& dataset) {
  ASSIGN_OR_RETURN(const bool known, ReadLayout(folder, options, dataset));
  if (known) return std::vector<fs::path>();
  const std::vector<fs::path> others = OtherSplits(folder, options.split);
  if (others.empty()) {
    ASSIGN_OR_RETURN(const bool paired, ReadPairedFiles(folder, options, dataset));
    if (paired) {
      dataset.layouts.emplace("one folder");
    } else if (const auto file =
                   std::ranges::find_if_not(folder.files, &std::string::empty, ConversionAdvice);
               file != folder.files.end()) {
      dataset.notes.push_back(ConversionAdvice(*file));
    } else if (std::ranges::any_of(folder.files, HasImageExtension)) {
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
absl::StatusOr<std::vector<fs::path>> TryFolder(const fs::path& path, const DatasetOptions& options,
                                                Dataset& dataset) {
  try {
    return ReadFolder(Folder(path), options, dataset);
  } catch (const fs::filesystem_error& error) {
    dataset.problems.push_back(absl::StrCat(error.path1().string(), ": ", error.code().message()));
    return std::vector<fs::path>();
  }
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

absl::Status Gather(const DatasetOptions& options, Dataset& dataset) {
  constexpr int kMaxLevels = 6;
  std::set<fs::path> walked;                            // Symbolic links can form a cycle.
  std::vector<std::pair<fs::path, size_t>> recordings;  // Folders, with their first pair's index.
  for (std::deque<std::pair<fs::path, int>> pending = {{dataset.folder, 0}}; !pending.empty();
       pending.pop_front()) {
    const auto& [path, level] = pending.front();
    if (!walked.insert(Resolved(path)).second) continue;
    const size_t first = dataset.pairs.size();
    ASSIGN_OR_RETURN(const std::vector<fs::path> next, TryFolder(path, options, dataset));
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
        "1.color.jpg and 1.depth.png; or it is a recording or a published data set in a layout "
        "that docs/recordings.md lists",
        dataset.notes.empty() ? "" : "; " + dataset.notes.front()));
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

// Reads the one file that the user gave, and no other data set in its folder.
absl::Status ReadOneFile(const fs::path& file, const DatasetOptions& options, Dataset& dataset) {
  if (const std::string advice = ConversionAdvice(file); !advice.empty())
    return absl::InvalidArgumentError(advice);
  dataset.folder = fs::absolute(file).parent_path();
  Folder folder(dataset.folder);
  const fs::path splits = folder.Find({"splits.mat"});
  folder.folders.clear();
  folder.files = {dataset.folder / file.filename()};
  if (!splits.empty()) folder.files.push_back(splits);
  ASSIGN_OR_RETURN(const bool known, ReadLayout(folder, options, dataset));
  if (known) return absl::OkStatus();
  return absl::InvalidArgumentError(file.string() +
                                    ": not a list of pairs or a bag; give a data set's folder");
}

absl::StatusOr<Dataset> Open(const fs::path& path, const DatasetOptions& options) {
  if (!Exists(path)) return absl::NotFoundError(absl::StrCat(path.string(), ": no such folder"));
  Dataset dataset{.folder = path};
  RETURN_IF_ERROR(fs::is_directory(path) ? Gather(options, dataset)
                                         : ReadOneFile(path, options, dataset));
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

std::string DatasetName(const fs::path& folder) {
  const fs::path whole = fs::canonical(folder);
  return whole.parent_path().filename() / whole.filename();
}

absl::StatusOr<Dataset> OpenDataset(const fs::path& path, const DatasetOptions& options) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&] { return Open(path, options); });
}

}  // namespace fathom
