#include "client/cli/evidence.h"

#include <algorithm>
#include <array>

#include "engine/base/bytes.h"
#include "engine/dataset/depth_file.h"

namespace fathom {
namespace {

// Formats that can't hold depth are left out, so that maps may share a folder with photographs.
constexpr auto kMapTypes = std::to_array<std::string_view>(
    {".png", ".tif", ".tiff", ".pgm", ".exr", ".pfm", ".npy", ".mat"});

fs::path WithoutExtension(fs::path path) { return path.replace_extension(); }

}  // namespace

void AddEvidence(const Measurements& measurements, v1::EstimateDepthRequest& request) {
  if (measurements.empty()) return;
  v1::Evidence& evidence = *request.mutable_evidence();
  if (!measurements.depth_m.empty()) {
    const cv::Mat1f depth_m = measurements.depth_m.clone();  // The copy is continuous.
    v1::Map& map = *evidence.mutable_hint()->mutable_values();
    map.set_width(depth_m.cols);
    map.set_height(depth_m.rows);
    map.set_data(BytesOf(depth_m[0], depth_m.total()));
  }
  for (const auto& [at, depth_m] : measurements.points) {
    v1::MeasuredPoint& point = *evidence.add_points();
    point.set_x(at.x);
    point.set_y(at.y);
    point.set_depth_m(depth_m);
  }
  for (const auto& [from, to, length_m] : measurements.lengths) {
    v1::KnownLength& length = *evidence.add_lengths();
    length.set_x1(from.x);
    length.set_y1(from.y);
    length.set_x2(to.x);
    length.set_y2(to.y);
    length.set_length_m(length_m);
  }
  if (measurements.camera_height_m) evidence.set_camera_height_m(*measurements.camera_height_m);
}

absl::StatusOr<Hints> Hints::Find(const HintFlags& flags, std::span<const Input> images) {
  Hints hints;
  hints.flags_ = flags;
  if (flags.path.empty()) return hints;
  std::error_code unreadable;
  if (!fs::exists(flags.path, unreadable))
    return absl::NotFoundError(absl::StrCat("--hint: ", flags.path.string(), " does not exist"));
  hints.folder_ = fs::is_directory(flags.path, unreadable);
  if (!hints.folder_) {
    hints.files_ = {flags.path};
    return hints;
  }
  const Listing listing = ListFiles(flags.path);
  if (!listing.problems.empty()) return About("--hint", listing.problems.front());
  for (const fs::path& file : listing.files) {
    if (std::ranges::count(kMapTypes, Extension(file)) == 0) continue;
    hints.files_.push_back(file);
    hints.by_place_.emplace(WithoutExtension(file.lexically_relative(flags.path)), file);
    hints.by_stem_.emplace(file.stem(), file);
  }
  for (const Input& image : images) ++hints.images_by_stem_[image.path.stem()];
  return hints;
}

// A map at the image's own place in the tree comes first. One elsewhere is taken only if no other
// image has the same stem.
absl::StatusOr<fs::path> Hints::MapOf(const Input& image) const {
  if (!folder_) return flags_.path;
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
    return absl::NotFoundError(
        absl::StrCat("it has no hint; there is no depth map ",
                     (flags_.path / WithoutExtension(image.relative)).string(), ".*"));
  }
  return absl::InvalidArgumentError(absl::StrCat("both ", maps[0].string(), " and ",
                                                 maps[1].string(), " could be its hint; keep one"));
}

absl::Status Hints::AddTo(const Input& image, v1::EstimateDepthRequest& request) const {
  if (flags_.path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const fs::path map, MapOf(image));
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(map));
  if (IsMatFile(bytes)) {
    ASSIGN_OR_RETURN(const cv::Mat1f depth_m, ReadDepth(map, {}));
    AddEvidence({depth_m}, request);
    return absl::OkStatus();
  }
  v1::Hint& hint = *request.mutable_evidence()->mutable_hint();
  hint.set_file(std::move(bytes));
  hint.set_units_per_metre(flags_.units_per_metre.value_or(0));
  return absl::OkStatus();
}

}  // namespace fathom
