// Reads one drive of KITTI's annotated depth, DRIVE/proj_depth/groundtruth/image_0C/N.png. Its
// images come with the raw data, as DATE/DRIVE/image_0C/data/N.png beside
// DATE/calib_cam_to_cam.txt. The unit, and the folders of depth_selection, are found by the rules
// that all layouts share.
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

// Returns the raw drive that has `camera`'s images. The archives may have been unpacked over each
// other, or into folders side by side.
fs::path FindRawDrive(const fs::path& drive, const fs::path& camera) {
  const std::vector<fs::path> around = FoldersUpFrom(drive, 3);
  const std::string name = around.front().filename();
  const fs::path dated = fs::path(name.substr(0, name.find("_drive"))) / name;
  for (const fs::path& above : around) {
    std::vector<fs::path> roots = {above};
    std::error_code unreadable;
    roots.insert(roots.end(), fs::directory_iterator(above, unreadable), {});
    std::sort(roots.begin() + 1, roots.end());
    for (const fs::path& root : roots) {
      for (const fs::path& raw : {root / dated, root / name}) {
        if (Exists(raw / camera / "data")) return raw;
      }
    }
  }
  return {};
}

// P_rect_0C is the 3x4 projection matrix of a camera's rectified images.
std::optional<CameraCalibration> CameraOfKitti(const fs::path& raw, std::string_view camera) {
  const std::string key = absl::StrCat("P_rect_", absl::StripPrefix(camera, "image_"), ":");
  const std::string text = ReadFile(raw.parent_path() / "calib_cam_to_cam.txt").value_or("");
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    if (!absl::ConsumePrefix(&line, key)) continue;
    if (const std::vector<double> p = ParseNumbers(line); p.size() == 12)
      return CameraCalibration{{p[0], p[5], p[2], p[6]}};
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<bool> ReadKittiDrive(const Folder& folder, const DatasetOptions& /*options*/,
                                    Dataset& dataset) {
  const fs::path truth = folder.path / "proj_depth/groundtruth";
  // A drive without ground truth holds only images or scans, which another drive's folder uses.
  if (!Exists(truth))
    return Exists(folder.path / "image_02/data") || Exists(folder.path / "proj_depth");
  for (const fs::path& maps : Folder(truth).folders) {
    const fs::path camera = maps.filename();
    const fs::path raw = FindRawDrive(folder.path, camera);
    if (raw.empty()) {
      dataset.problems.push_back(
          absl::StrCat(maps.string(),
                       ": its images are in KITTI's raw data; unpack that beside the depth maps"));
      continue;
    }
    const std::optional<CameraCalibration> calibration = CameraOfKitti(raw, camera.string());
    // The first and last five images of a drive have no depth, so only the maps are listed.
    for (const Keyed& map : KeyedAfter({""}, Folder(maps).files, {".png"})) {
      fs::path image = raw / camera / "data" / map.file.filename();
      if (!Exists(image) && Exists(fs::path(image).replace_extension(".jpg")))
        image.replace_extension(".jpg");
      dataset.pairs.push_back(
          {.image = image, .depth = map.file, .scene = raw.filename(), .calibration = calibration});
    }
  }
  return true;
}

}  // namespace fathom
