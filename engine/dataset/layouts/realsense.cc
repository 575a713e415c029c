// Reads what librealsense's rs-convert writes: PREFIX_Color_MILLISECONDS.png, and
// PREFIX_Depth_MILLISECONDS as .csv (rows of metres) or .raw (bare 16-bit values). Its PNG of depth
// is coloured, and is used only where there is nothing else, in case it holds true values.
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"
#include "engine/io/image/header.h"

namespace fathom {
namespace {

struct Converted {
  std::vector<fs::path> images;
  std::map<std::string, std::vector<fs::path>> depths;  // The key is the extension.
};

struct Conversions {
  std::map<std::string, Converted> by_prefix;
  std::set<fs::path> image_folders;
  std::set<fs::path> depth_folders;
};

void FindConverted(const fs::path& folder, Conversions& found) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const fs::path& file = entry.path();
    const std::string stem = absl::AsciiStrToLower(file.stem().string());
    const size_t stamp = stem.find_last_not_of("0123456789.") + 1;
    // The converter always writes a fraction, which tells its times from others' frame numbers.
    if (stem.starts_with('.') || stem.find('.', stamp) == std::string::npos) continue;
    std::string_view prefix = std::string_view(stem).substr(0, stamp);
    if (absl::ConsumeSuffix(&prefix, "_depth_")) {
      found.by_prefix[std::string(prefix)].depths[Extension(file)].push_back(file);
      found.depth_folders.insert(folder);
    } else if (absl::ConsumeSuffix(&prefix, "_color_") && HasImageExtension(file)) {
      found.by_prefix[std::string(prefix)].images.push_back(file);
      found.image_folders.insert(folder);
    }
  }
}

absl::StatusOr<cv::Mat> ReadDepthRows(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadPairFile(file));
  cv::Mat rows;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::vector<double> row = ParseNumbers(line);
    if (row.empty() || (!rows.empty() && row.size() != rows.cols))
      return absl::InvalidArgumentError(
          absl::StrCat("row ", rows.rows + 1, " is damaged or truncated"));
    rows.push_back(cv::Mat(row).reshape(1, 1));
  }
  if (rows.empty()) return absl::InvalidArgumentError("the depth map is empty");
  return rows;
}

// The file states no size, so `picture` must have the same one.
absl::StatusOr<cv::Mat> ReadBareDepth(const fs::path& file, const fs::path& picture) {
  ASSIGN_OR_RETURN(std::string values, ReadPairFile(file));
  ASSIGN_OR_RETURN(const std::string encoded, ReadPairFile(picture));
  ASSIGN_OR_RETURN(const Header size, About(picture.string(), ReadHeader(encoded)));
  if (values.size() != 2 * size.width * size.height) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its ", values.size(), " bytes are not ", size.width, "x", size.height,
        " 16-bit values; convert with rs-convert -v, whose CSV files show their size"));
  }
  return cv::Mat(size.height, size.width, CV_16U, values.data()).clone();
}

void PairConverted(const fs::path& folder, Converted& files, Dataset& dataset) {
  constexpr double kTicksPerSecond = 1000;
  const std::vector<fs::path>& pictures = files.depths[".png"];
  std::string kind = ".png";
  for (const char* better : {".npy", ".raw", ".csv"}) {
    if (files.depths.contains(better)) kind = better;
  }
  MatchByTime(folder, StampedByName(files.images, kTicksPerSecond),
              StampedByName(files.depths[kind], kTicksPerSecond), dataset,
              [&](PairFiles& pair, const Stamped& /*image*/, const Stamped& depth) {
                if (kind == ".csv") pair.read_depth = std::bind_front(ReadDepthRows, depth.file);
                if (kind == ".raw") {
                  pair.read_depth = std::bind_front(ReadBareDepth, depth.file,
                                                    pictures.empty() ? pair.image : pictures[0]);
                }
              });
}

}  // namespace

absl::StatusOr<bool> ReadRealSense(const Folder& folder, const DatasetOptions& /*options*/,
                                   Dataset& dataset) {
  Conversions found;
  FindConverted(folder.path, found);
  for (const fs::path& inner : folder.folders) FindConverted(inner, found);
  // Each kind of file may have its own subfolder, but one that has them all is a recording itself.
  auto& [by_prefix, image_folders, depth_folders] = found;
  if (image_folders.size() != 1 ||
      (depth_folders == image_folders && !image_folders.contains(folder.path)))
    return false;
  // Each kind of file may also have its own prefix.
  const auto has_images = [](const auto& entry) { return !entry.second.images.empty(); };
  if (std::ranges::count_if(by_prefix, has_images) == 1) {
    Converted& only = std::ranges::find_if(by_prefix, has_images)->second;
    for (auto& [prefix, files] : by_prefix) only.depths.merge(files.depths);
  }
  std::erase_if(by_prefix, [&](const auto& entry) {
    return !has_images(entry) || entry.second.depths.empty();
  });
  for (auto& [prefix, files] : by_prefix) PairConverted(folder.path, files, dataset);
  return !by_prefix.empty();
}

}  // namespace fathom
