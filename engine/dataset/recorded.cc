// Reads the layouts that recording tools write, in which file names pair images with depth maps.
#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include <absl/strings/str_join.h>

#include "engine/dataset/depth_file.h"
#include "engine/dataset/layouts.h"
#include "engine/dataset/units.h"

namespace fathom {
namespace {

bool SaysDepth(const std::string& word) { return word == "depth" || word == "depthmap"; }

// Returns the file's path without the words that only distinguish an image from a depth map.
std::string KeyOf(const fs::path& file) {
  constexpr auto kRoles = std::to_array<std::string_view>(
      {"rgb", "color", "colour", "image", "img", "frame", "map", "groundtruth"});
  std::vector<std::string> words = Words(file.stem().string());
  std::erase_if(words, [&](const std::string& word) {
    return SaysDepth(word) || std::ranges::count(kRoles, word) > 0;
  });
  return file.parent_path() / absl::StrJoin(words, " ");
}

std::vector<fs::path> DepthsAmong(std::vector<fs::path> files) {
  std::erase_if(files, std::not_fn(HasDepthExtension));
  return files;
}

std::vector<Keyed> ByStem(const fs::path& folder, Split split, decltype(&ImagesAmong) wanted,
                          Dataset& dataset) {
  const Listing listing = ListFiles(folder);
  for (const absl::Status& problem : listing.problems)
    dataset.problems.emplace_back(problem.message());
  const std::vector<fs::path> others = OtherSplits(Folder(folder), split);
  std::vector<Keyed> files;
  for (const fs::path& file : wanted(listing.files)) {
    fs::path name = file.lexically_relative(folder);
    if (std::ranges::count(others, folder / *name.begin()) == 0)
      files.push_back({name.replace_extension(), file});
  }
  return files;
}

std::set<std::string> KeysOf(const std::vector<Keyed>& files) {
  std::set<std::string> keys;
  for (const Keyed& file : files) keys.insert(file.key);
  return keys;
}

}  // namespace

absl::StatusOr<bool> ReadParallelFolders(const Folder& folder, Split split, Dataset& dataset) {
  const fs::path image_folder = folder.Find(
      {"rgb", "rgbs", "color", "colors", "colour", "colours", "image", "images", "img", "imgs"});
  const fs::path depth_folder = folder.Find(
      {"depth", "depths", "depth_map", "depth_maps", "depthmap", "depthmaps", "groundtruth_depth"});
  if (!fs::is_directory(image_folder) || !fs::is_directory(depth_folder)) return false;
  std::array sides = {ByStem(image_folder, split, ImagesAmong, dataset),
                      ByStem(depth_folder, split, DepthsAmong, dataset)};
  // The image and the depth map of a SUN RGB-D sample can have unrelated names.
  if (sides[0].size() == 1 && sides[1].size() == 1 && IsSunSample(folder.path))
    sides[1][0].key = sides[0][0].key;
  const std::array stems = {KeysOf(sides[0]), KeysOf(sides[1])};
  for (const int side : {0, 1}) {
    for (Keyed& file : sides[side]) {
      // Unmatched files get a looser key. Its final slash keeps it from colliding with an exact
      // key.
      if (!stems[1 - side].contains(file.key)) file.key = KeyOf(file.key + ".extension") + "/";
    }
  }
  MatchByKey(sides[0], sides[1], dataset);
  return true;
}

absl::StatusOr<bool> ReadPairedFiles(const Folder& folder, Split /*split*/, Dataset& dataset) {
  std::vector<Keyed> images;
  std::vector<Keyed> depths;
  const auto says_depth = [](const fs::path& file) {
    return std::ranges::any_of(Words(file.stem().string()), SaysDepth);
  };
  for (const fs::path& file : DepthsAmong(folder.files)) {
    if (says_depth(file)) depths.push_back({KeyOf(file), file});
  }
  for (const fs::path& file : ImagesAmong(folder.files)) {
    if (!says_depth(file)) images.push_back({KeyOf(file), file});
  }
  if (images.empty() || depths.empty()) return false;
  MatchByKey(images, depths, dataset);
  return true;
}

}  // namespace fathom
