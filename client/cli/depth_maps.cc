#include "client/cli/depth_maps.h"

#include <algorithm>
#include <array>

#include "common/output_formats.h"
#include "engine/base/natural_order.h"
#include "engine/dataset/depth_file.h"
#include "engine/io/formats/mark.h"
#include "engine/io/formats/npy.h"

namespace fathom {
namespace {

// Formats that can't hold depth are left out, so that maps may share a folder with photographs.
constexpr auto kMapTypes = std::to_array<std::string_view>(
    {".png", ".tif", ".tiff", ".pgm", ".exr", ".pfm", ".npy", ".mat"});
// Other tools also save grey maps in these.
constexpr auto kGreyTypes = std::to_array<std::string_view>({".jpg", ".jpeg", ".webp"});

fs::path WithoutExtension(fs::path path) { return path.replace_extension(); }

bool HasSuffixOf(const fs::path& file, std::string_view format) {
  return file.native().ends_with(OutputFormatNamed(format).suffix);
}

bool IsOwnGreyMap(const fs::path& file) {
  return HasSuffixOf(file, "grey8") || HasSuffixOf(file, "grey16");
}

// `fathom estimate` may have written one depth in several formats. This keeps the most exact.
void DropOwnCopies(std::vector<fs::path>& maps) {
  if (maps.size() < 2) return;
  const auto rank = [](const fs::path& map) {
    if (IsMarkedPng(map)) return 2 + IsOwnGreyMap(map) + HasSuffixOf(map, "grey8");
    return static_cast<int>(HasSuffixOf(map, "exr") &&
                            fs::exists(fs::path(map).replace_extension(".npy")));
  };
  const int best = rank(std::ranges::min(maps, {}, rank));
  std::erase_if(maps, [&](const fs::path& map) { return rank(map) > best; });
}

}  // namespace

absl::StatusOr<DepthMaps> DepthMaps::Find(std::string_view flag, const fs::path& path,
                                          std::span<const Input> images, int videos) {
  DepthMaps maps;
  maps.path_ = path;
  maps.hints_ = flag == "--hint";
  maps.one_video_ = videos == 1 && images.empty();
  if (path.empty()) return maps;
  std::error_code unreadable;
  if (!fs::exists(path, unreadable))
    return absl::NotFoundError(absl::StrCat(flag, ": ", path.string(), " does not exist"));
  maps.folder_ = fs::is_directory(path, unreadable);
  if (!maps.folder_) {
    maps.files_ = {path};
    return maps;
  }
  const Listing listing = ListFiles(path);
  if (!listing.problems.empty()) return About(flag, listing.problems.front());
  for (const fs::path& file : listing.files) {
    const bool grey = !maps.hints_ && std::ranges::count(kGreyTypes, Extension(file)) > 0;
    if (!grey && std::ranges::count(kMapTypes, Extension(file)) == 0) continue;
    maps.files_.push_back(file);
    if (HasSuffixOf(file, "preview") || HasSuffixOf(file, kChangedFormat) ||
        HasSuffixOf(file, kUncertaintyFormat))
      continue;
    fs::path place = WithoutExtension(file.lexically_relative(path));
    if (!maps.hints_ && IsOwnGreyMap(file)) place.replace_extension();
    maps.by_place_.emplace(place, file);
    maps.by_stem_.emplace(place.filename(), file);
  }
  for (const Input& image : images) ++maps.images_by_stem_[image.path.stem()];
  return maps;
}

// A map at the image's own place in the tree comes first. One elsewhere is taken only if no other
// image has the same stem.
absl::StatusOr<fs::path> DepthMaps::MapOf(const Input& image) const {
  if (!folder_) return path_;
  std::vector<fs::path> maps;
  const auto look_up = [&](const Index& index, const fs::path& key) {
    if (!maps.empty()) return;
    for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
      if (std::error_code absent; !fs::equivalent(entry->second, image.path, absent))
        maps.push_back(entry->second);
    }
  };
  look_up(by_place_, image.relative);
  look_up(by_place_, WithoutExtension(image.relative));
  const auto namesakes = images_by_stem_.find(image.path.stem());
  if (namesakes != images_by_stem_.end() && namesakes->second == 1)
    look_up(by_stem_, image.path.stem());
  DropOwnCopies(maps);
  if (maps.size() == 1) return maps.front();
  const std::string_view role = hints_ ? "hint" : "depth";
  if (maps.empty()) {
    return absl::NotFoundError(absl::StrCat("it has no ", role, "; there is no depth map ",
                                            (path_ / WithoutExtension(image.relative)).string(),
                                            ".*"));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "both ", maps[0].string(), " and ", maps[1].string(), " could be its ", role, "; keep one"));
}

absl::Status DepthMaps::Read(const Input& image, v1::Hint& map) const {
  ASSIGN_OR_RETURN(const fs::path file, MapOf(image));
  ASSIGN_OR_RETURN(*map.mutable_file(), ReadFile(file));
  if (!IsMatFile(map.file())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const cv::Mat1f depth_m, ReadDepth(file, {}));
  map.clear_units_per_metre();  // A .mat file is in metres, whatever the flags say.
  map.set_file(
      NpyHeader(depth_m.size()).append(depth_m.ptr<char>(), sizeof(float) * depth_m.total()));
  return absl::OkStatus();
}

absl::Status DepthMaps::AddHint(const Input& image, v1::EstimateDepthRequest& request) const {
  return empty() ? absl::OkStatus() : Read(image, *request.mutable_evidence()->mutable_hint());
}

absl::StatusOr<Clip> DepthMaps::ClipOf(const Input& video) const {
  if (!folder_) return Clip{path_};
  std::vector<fs::path> folders = {video.relative, WithoutExtension(video.relative)};
  if (one_video_) folders.emplace_back();
  for (const fs::path& folder : folders) {
    std::vector<fs::path> frames;
    for (auto entry = by_place_.begin(); entry != by_place_.end();) {
      const fs::path& place = entry->first;
      std::vector<fs::path> maps;
      for (; entry != by_place_.end() && entry->first == place; ++entry)
        maps.push_back(entry->second);
      if (place.parent_path() != folder) continue;
      DropOwnCopies(maps);
      frames.push_back(maps.front());
    }
    std::ranges::sort(frames, NaturalLess);
    if (!frames.empty()) return Clip{path_ / folder, frames};
    const fs::path grey = (path_ / folder) += kGreyVideoSuffix;
    if (!hints_ && fs::exists(grey)) return Clip{grey};
  }
  return absl::NotFoundError(
      absl::StrCat("there are no maps of its frames in ", (path_ / folders[1]).string()));
}

Input DepthMaps::FrameOf(const Clip& clip, const std::string& frame) const {
  return {frame, (clip.path / frame).lexically_relative(path_)};
}

}  // namespace fathom
