// Reads the layouts that recording tools write, in which file names pair images with depth maps.
#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include <absl/strings/str_join.h>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"
#include "engine/io/formats/mark.h"
#include "engine/io/image/image.h"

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

// Returns the files in order of time, or none unless every name ends in a Unix time. The size of
// such a number tells seconds from milliseconds, microseconds and nanoseconds.
std::vector<Stamped> ByUnixTime(const std::vector<Keyed>& files) {
  std::vector<Stamped> stamped;
  for (const Keyed& file : files) {
    double seconds = NumberAtEnd(file.file).value_or(0);
    for (int step = 0; step < 3 && seconds >= 1e12; ++step) seconds /= 1000;
    if (seconds < 1e9 || seconds > 4e9) return {};
    stamped.push_back({seconds, file.file});
  }
  std::ranges::stable_sort(stamped, {}, &Stamped::seconds);
  return stamped;
}

// Matches by key or, if most keys differ because they are time stamps, by time.
void MatchByName(const fs::path& folder, const std::vector<Keyed>& images,
                 const std::vector<Keyed>& depths, Dataset& dataset) {
  const std::set<std::string> keys = KeysOf(depths);
  const size_t matched =
      std::ranges::count_if(images, [&](const Keyed& image) { return keys.contains(image.key); });
  const std::array stamped = {ByUnixTime(images), ByUnixTime(depths)};
  if (2 * matched > std::min(images.size(), depths.size()) || stamped[0].empty() ||
      stamped[1].empty()) {
    MatchByKey(images, depths, dataset);
    return;
  }
  dataset.notes.push_back(folder.string() + ": paired by the nearest time in the files' names");
  MatchByTime(folder, stamped[0], stamped[1], dataset);
}

}  // namespace

absl::StatusOr<bool> ReadParallelFolders(const Folder& folder, const DatasetOptions& options,
                                         Dataset& dataset) {
  const fs::path image_folder = folder.Find(
      {"rgb", "rgbs", "color", "colors", "colour", "colours", "image", "images", "img", "imgs"});
  const fs::path depth_folder = folder.Find(
      {"depth", "depths", "depth_map", "depth_maps", "depthmap", "depthmaps", "groundtruth_depth"});
  if (!fs::is_directory(image_folder) || !fs::is_directory(depth_folder)) return false;
  std::array sides = {ByStem(image_folder, options.split, ImagesAmong, dataset),
                      ByStem(depth_folder, options.split, DepthsAmong, dataset)};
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
  MatchByName(folder.path, sides[0], sides[1], dataset);
  return true;
}

absl::StatusOr<bool> ReadPairedFiles(const Folder& folder, const DatasetOptions& /*options*/,
                                     Dataset& dataset) {
  std::vector<Keyed> images;
  std::vector<Keyed> depths;
  const auto says_depth = [](const fs::path& file) {
    return std::ranges::any_of(Words(file.stem().string()), SaysDepth);
  };
  for (const fs::path& file : DepthsAmong(folder.files)) {
    if (says_depth(file)) depths.push_back({KeyOf(file), file});
  }
  for (const fs::path& file : ImagesAmong(folder.files)) {
    // A picture that Fathom wrote here, such as a contact sheet, is no part of the recording.
    if (!says_depth(file) && !IsMarkedPng(file)) images.push_back({KeyOf(file), file});
  }
  if (images.empty() || depths.empty()) return false;
  MatchByName(folder.path, images, depths, dataset);
  return true;
}

}  // namespace fathom
