// Data sets as recorders and their scripts write them, paired by the files' names.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "engine/dataset/depth_file.h"
#include "engine/dataset/layouts.h"

namespace fathom {
namespace {

// Its runs of letters, in lower case, and of digits. Bytes outside ASCII count as letters.
std::vector<std::string> Words(const fs::path& file) {
  std::vector<std::string> words;
  int last = 0;
  for (const unsigned char c : file.stem().string()) {
    const int kind = absl::ascii_isdigit(c) + 2 * (absl::ascii_isalpha(c) || c > 127);
    if (kind != 0 && kind != last) words.emplace_back();
    if (kind != 0) words.back() += absl::ascii_tolower(c);
    last = kind;
  }
  return words;
}

bool SaysDepth(const std::string& word) { return word == "depth" || word == "depthmap"; }

// Its path less the words that only tell an image from a depth map.
std::string KeyOf(const fs::path& file) {
  constexpr auto kRoles =
      std::to_array<std::string_view>({"rgb", "color", "colour", "image", "img", "frame", "map"});
  std::vector<std::string> words = Words(file);
  std::erase_if(words, [&](const std::string& word) {
    return SaysDepth(word) || std::ranges::count(kRoles, word) > 0;
  });
  return file.parent_path() / absl::StrJoin(words, " ");
}

std::vector<Keyed> ByStem(const fs::path& folder, bool (*wanted)(const fs::path&),
                          Dataset& dataset) {
  const Listing listing = ListFiles(folder);
  for (const absl::Status& problem : listing.problems)
    dataset.problems.emplace_back(problem.message());
  std::vector<Keyed> files;
  for (const fs::path& file : listing.files) {
    if (wanted(file)) files.push_back({file.lexically_relative(folder).replace_extension(), file});
  }
  return files;
}

std::set<std::string> KeysOf(const std::vector<Keyed>& files) {
  std::set<std::string> keys;
  for (const Keyed& file : files) keys.insert(file.key);
  return keys;
}

}  // namespace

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

absl::StatusOr<bool> ReadTwinFolders(const Folder& folder, Split /*split*/, Dataset& dataset) {
  const fs::path image_folder = folder.Find(
      {"rgb", "rgbs", "color", "colors", "colour", "colours", "image", "images", "img", "imgs"});
  const fs::path depth_folder =
      folder.Find({"depth", "depths", "depth_map", "depth_maps", "depthmap", "depthmaps"});
  if (!fs::is_directory(image_folder) || !fs::is_directory(depth_folder)) return false;
  std::array sides = {ByStem(image_folder, IsImageFile, dataset),
                      ByStem(depth_folder, IsDepthFile, dataset)};
  const std::array stems = {KeysOf(sides[0]), KeysOf(sides[1])};
  for (const int side : {0, 1}) {
    for (Keyed& file : sides[side]) {
      if (!stems[1 - side].contains(file.key)) file.key = KeyOf(file.key + ".extension");
    }
  }
  MatchByKey(sides[0], sides[1], dataset);
  return true;
}

absl::StatusOr<bool> ReadTwinFiles(const Folder& folder, Split /*split*/, Dataset& dataset) {
  std::vector<Keyed> images;
  std::vector<Keyed> depths;
  for (const fs::path& file : folder.files) {
    if (std::ranges::any_of(Words(file), SaysDepth)) {
      if (IsDepthFile(file)) depths.push_back({KeyOf(file), file});
    } else if (IsImageFile(file)) {
      images.push_back({KeyOf(file), file});
    }
  }
  if (images.empty() || depths.empty()) return false;
  MatchByKey(images, depths, dataset);
  return true;
}

}  // namespace fathom
