#include "client/cli/hints.h"

#include <algorithm>
#include <array>

#include "engine/dataset/depth_file.h"
#include "proto/evidence.h"

namespace fathom {
namespace {

// Formats that can't hold depth are left out, so that maps may share a folder with photographs.
constexpr auto kMapTypes = std::to_array<std::string_view>(
    {".png", ".tif", ".tiff", ".pgm", ".exr", ".pfm", ".npy", ".mat"});

fs::path WithoutExtension(fs::path path) { return path.replace_extension(); }

}  // namespace

absl::StatusOr<Hints> Hints::Find(const fs::path& path, std::span<const Input> images) {
  Hints hints;
  hints.path_ = path;
  if (path.empty()) return hints;
  std::error_code unreadable;
  if (!fs::exists(path, unreadable))
    return absl::NotFoundError(absl::StrCat("--hint: ", path.string(), " does not exist"));
  hints.folder_ = fs::is_directory(path, unreadable);
  if (!hints.folder_) {
    hints.files_ = {path};
    return hints;
  }
  const Listing listing = ListFiles(path);
  if (!listing.problems.empty()) return About("--hint", listing.problems.front());
  for (const fs::path& file : listing.files) {
    if (std::ranges::count(kMapTypes, Extension(file)) == 0) continue;
    hints.files_.push_back(file);
    hints.by_place_.emplace(WithoutExtension(file.lexically_relative(path)), file);
    hints.by_stem_.emplace(file.stem(), file);
  }
  for (const Input& image : images) ++hints.images_by_stem_[image.path.stem()];
  return hints;
}

// A map at the image's own place in the tree comes first. One elsewhere is taken only if no other
// image has the same stem.
absl::StatusOr<fs::path> Hints::MapOf(const Input& image) const {
  if (!folder_) return path_;
  std::vector<fs::path> maps;
  const auto look_up = [&](const std::multimap<fs::path, fs::path>& index, const fs::path& key) {
    if (!maps.empty()) return;
    for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
      if (std::error_code absent; !fs::equivalent(entry->second, image.path, absent))
        maps.push_back(entry->second);
    }
  };
  look_up(by_place_, image.relative);
  look_up(by_place_, WithoutExtension(image.relative));
  if (images_by_stem_.at(image.path.stem()) == 1) look_up(by_stem_, image.path.stem());
  if (maps.size() == 1) return maps.front();
  if (maps.empty()) {
    return absl::NotFoundError(absl::StrCat("it has no hint; there is no depth map ",
                                            (path_ / WithoutExtension(image.relative)).string(),
                                            ".*"));
  }
  return absl::InvalidArgumentError(absl::StrCat("both ", maps[0].string(), " and ",
                                                 maps[1].string(), " could be its hint; keep one"));
}

absl::Status Hints::AddTo(const Input& image, v1::EstimateDepthRequest& request) const {
  if (path_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const fs::path map, MapOf(image));
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(map));
  if (IsMatFile(bytes)) {
    ASSIGN_OR_RETURN(const cv::Mat1f depth_m, ReadDepth(map, {}));
    request.mutable_evidence()
        ->clear_hint();  // A .mat file is in metres, whatever --hint-scale says.
    AddEvidence({depth_m}, request);
    return absl::OkStatus();
  }
  request.mutable_evidence()->mutable_hint()->set_file(std::move(bytes));
  return absl::OkStatus();
}

}  // namespace fathom
