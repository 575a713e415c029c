#include "engine/dataset/dataset.h"

#include <algorithm>
#include <array>
#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "engine/dataset/csv.h"
#include "engine/dataset/depth_file.h"
#include "engine/decode/image.h"

namespace fathom {
namespace {

// The entry of `folder` called `name` in any letter case, or an empty path.
fs::path FindChild(const fs::path& folder, std::string_view name) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (absl::EqualsIgnoreCase(entry.path().filename().string(), name)) return entry.path();
  }
  return {};
}

absl::Status ReadListed(const fs::path& list, Dataset& dataset) {
  constexpr auto kColumns = std::to_array<std::string_view>({"image", "depth", "scene"});
  ASSIGN_OR_RETURN(const std::string text, ReadFile(list));
  ASSIGN_OR_RETURN(const auto rows, About(list.string(), ReadCsv(text, kColumns, 2)));
  const auto resolve = [&](const std::string& cell) {
    return dataset.folder / absl::StrReplaceAll(cell, {{"\\", "/"}});
  };
  for (const CsvRow& row : rows) {
    if (row.cells[0].empty() || row.cells[1].empty()) {
      dataset.problems.push_back(absl::StrCat(list.string(), ": line ", row.line, " has no ",
                                              kColumns[row.cells[0].empty() ? 0 : 1]));
    } else {
      dataset.pairs.push_back({resolve(row.cells[0]), resolve(row.cells[1]), row.cells[2]});
    }
  }
  return absl::OkStatus();
}

void MatchByStem(const fs::path& images, const fs::path& depths, Dataset& dataset) {
  std::map<fs::path, std::array<std::vector<std::string>, 2>> by_stem;  // Images, then depths.
  for (const int side : {0, 1}) {
    const fs::path& folder = side == 0 ? images : depths;
    const Listing listing = ListFiles(folder);
    for (const absl::Status& problem : listing.problems)
      dataset.problems.emplace_back(problem.message());
    for (const fs::path& file : listing.files) {
      if (HasImageExtension(file) || (side == 1 && HasDepthExtension(file))) {
        by_stem[file.lexically_relative(folder).replace_extension()][side].push_back(file);
      }
    }
  }
  for (const auto& [stem, files] : by_stem) {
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

absl::StatusOr<Dataset> Open(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    return absl::NotFoundError(absl::StrCat(folder.string(), ": no such folder"));
  }
  Dataset dataset{.folder = folder};
  const fs::path list = FindChild(folder, "pairs.csv");
  const fs::path images = FindChild(folder, "rgb");
  const fs::path depths = FindChild(folder, "depth");
  if (!list.empty()) {
    RETURN_IF_ERROR(ReadListed(list, dataset));
  } else if (!images.empty() && !depths.empty()) {
    MatchByStem(images, depths, dataset);
  } else {
    return absl::InvalidArgumentError(absl::StrCat(
        folder.string(), ": a data set has either pairs.csv, or the folders rgb/ and depth/"));
  }
  if (dataset.pairs.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(folder.string(), " has no pairs", dataset.problems.empty() ? "" : "; ",
                     dataset.problems.empty() ? "" : dataset.problems.front()));
  }
  return dataset;
}

}  // namespace

std::string DatasetName(const fs::path& folder) {
  const fs::path whole = fs::canonical(folder);
  return whole.parent_path().filename() / whole.filename();
}

absl::StatusOr<Dataset> OpenDataset(const fs::path& folder) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&] { return Open(folder); });
}

}  // namespace fathom
