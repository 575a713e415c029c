#include "engine/dataset/units.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

using Json = nlohmann::json;

// Describes how one data set stores depth in its 16-bit maps.
struct Unit {
  std::string_view source;  // The file or data set that defines the unit; empty if unknown.
  double per_metre = 0;
  bool rotated_bits = false;
};

// Reads each JSON file once for all the pairs that it describes.
class Sidecars {
 public:
  // Returns the nearest file called `name` in `folder` or the two folders above it, or null. Throws
  // if the file is damaged.
  const Json* Find(fs::path folder, std::string_view name) {
    for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
      const auto [found, added] = files_.try_emplace(folder / name);
      last_ = found->first;
      if (added && Exists(last_)) {
        const absl::StatusOr<std::string> text = ReadFile(last_);
        found->second = Json::parse(text.ok() ? *text : "");
      }
      if (!found->second.is_null()) return &found->second;
    }
    return nullptr;
  }

  // Returns the file that was last looked for, so that an error can name it.
  const fs::path& last() const { return last_; }

 private:
  std::map<fs::path, Json> files_;
  fs::path last_;
};

std::optional<CameraCalibration> CameraIfAny(const fs::path& matrix_file) {
  const absl::StatusOr<CameraCalibration> camera = ReadCameraMatrix(matrix_file);
  return camera.ok() ? std::optional(*camera) : std::nullopt;
}

// Returns the unit that a sidecar JSON file states, if any. `depth` must be an absolute path.
Unit StatedUnit(const fs::path& depth, Sidecars& sidecars, std::optional<CameraCalibration>& lens) {
  const fs::path folder = depth.parent_path();
  const Json* json = sidecars.Find(folder, "cam_params.json");
  if (json != nullptr && json->contains("/camera/scale"_json_pointer)) {
    const Json& camera = json->at("camera");
    if (camera.value("fx", 0.0) > 0 && camera.value("fy", 0.0) > 0)
      lens = CameraCalibration{
          {camera.at("fx"), camera.at("fy"), camera.value("cx", 0.0), camera.value("cy", 0.0)},
          {camera.value("w", 0), camera.value("h", 0)}};
    return {"Replica's cam_params.json", camera.at("scale")};
  }
  // BOP gives millimetres per unit for each image, keyed by the image's number.
  json = sidecars.Find(folder, "scene_camera.json");
  if (int number = 0; json != nullptr && absl::SimpleAtoi(depth.stem().string(), &number)) {
    return {"BOP's scene_camera.json",
            1000 / json->at(absl::StrCat(number)).value("depth_scale", 1.0)};
  }
  // Instant NGP's format gives metres per unit.
  json = sidecars.Find(folder, "transforms.json");
  if (json != nullptr && json->contains("integer_depth_scale"))
    return {"Instant NGP's transforms.json", 1 / json->at("integer_depth_scale").get<double>()};
  return {};
}

// Recognises data sets by their file names, and returns the unit that their documentation gives.
Unit ConventionalUnit(const fs::path& depth, const fs::path& image,
                      std::optional<CameraCalibration>& lens) {
  const fs::path folder = depth.parent_path();
  const fs::path above = folder.parent_path();
  const std::string name = depth.filename();
  const auto path_has = [&](std::string_view part) {
    return absl::StrContains(depth.string(), part);
  };
  if (path_has("/groundtruth_depth/") || path_has("/velodyne_raw/") || path_has("/proj_depth/") ||
      absl::StrContains(name, "_sync_groundtruth_depth_")) {
    lens = CameraIfAny(above / "intrinsics" / image.filename().replace_extension(".txt"));
    return {"KITTI", 256};
  }
  if (path_has("/frames/depth/Camera_") || path_has("/vkitti_1.3.1_depthgt/"))
    return {"Virtual KITTI", 100};
  if (absl::StrContains(name, "_domain_depth")) return {"2D-3D-S or Taskonomy", 512};
  if (folder.filename() == "results" && name.starts_with("depth") && Exists(above / "traj.txt"))
    return {"Replica", 6553.5};
  if (IsSunSample(above)) {
    lens = CameraIfAny(above / "intrinsics.txt");
    return {"SUN RGB-D", 1000, true};
  }
  return {};
}

}  // namespace

absl::Status CheckDepthScale(std::span<const PairFiles> pairs,
                             std::optional<double> units_per_metre) {
  if (!units_per_metre) return absl::OkStatus();
  std::map<std::optional<double>, fs::path> example_of_unit;
  for (const PairFiles& pair : pairs) {
    const std::optional<double> stored =
        pair.rotated_bits ? 8 * pair.units_per_metre.value_or(0) : pair.units_per_metre;
    if (Extension(pair.depth) != ".mat") example_of_unit.try_emplace(stored, pair.depth);
  }
  for (const auto& [unit, example] : example_of_unit) {
    if (!unit || unit == units_per_metre || example_of_unit.size() == 1) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "--depth-scale %g would also apply to %s, whose data set has %g units a metre; save the "
        "other maps as millimetres, and leave the flag out",
        *units_per_metre, example.string(), *unit));
  }
  return absl::OkStatus();
}

absl::Status FindUnits(Dataset& dataset) {
  Sidecars sidecars;
  std::set<std::string> notes;
  for (PairFiles& pair : dataset.pairs) {
    // All of these data sets store PNG, so a map in another format has been converted.
    if (pair.units_per_metre || Extension(pair.depth) != ".png") continue;
    const fs::path depth = fs::absolute(pair.depth).lexically_normal();
    std::optional<CameraCalibration> lens;
    Unit unit;
    try {
      unit = StatedUnit(depth, sidecars, lens);
    } catch (const Json::exception& error) {
      return About(sidecars.last().string(), absl::InvalidArgumentError(absl::StrCat(
                                                 "can't read the unit of depth: ", error.what())));
    }
    if (unit.source.empty()) unit = ConventionalUnit(depth, pair.image, lens);
    if (unit.source.empty()) continue;
    RETURN_IF_ERROR(
        About(sidecars.last().string(), CheckRange("units a metre", unit.per_metre, 1e-3, 1e9)));
    pair.units_per_metre = unit.per_metre;
    pair.rotated_bits = unit.rotated_bits;
    if (!pair.calibration) pair.calibration = lens;
    dataset.layouts.emplace(unit.source);
    notes.insert(absl::StrFormat(
        "%s: depth is read as in %s, at %g units a metre%s, unless --depth-scale is given",
        dataset.folder.string(), unit.source, unit.per_metre,
        unit.rotated_bits ? " with its bits rotated" : ""));
  }
  dataset.notes.insert(dataset.notes.end(), notes.begin(), notes.end());
  return absl::OkStatus();
}

}  // namespace fathom
