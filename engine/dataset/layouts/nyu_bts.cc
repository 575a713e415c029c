// Reads NYU Depth V2 as BTS (Lee et al., 2019) lays it out. A scene's folder has rgb_N.jpg and
// sync_depth_N.png in millimetres. BTS's lists have lines of "image depth focal_length".
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

// One camera took the whole data set, so the first line of any list gives its focal length.
std::optional<CameraCalibration> CameraOfBts(const fs::path& scene) {
  for (const fs::path& above : FoldersUpFrom(scene, 4)) {
    for (const char* name :
         {"nyudepthv2_train_files_with_gt.txt", "nyudepthv2_test_files_with_gt.txt"}) {
      const std::string text = ReadFile(above / name).value_or("");
      const std::vector<std::string_view> words =
          absl::StrSplit(text, absl::MaxSplits(absl::ByAnyChar(" \t\r\n"), 16), absl::SkipEmpty());
      if (double focal = 0; words.size() > 2 && absl::SimpleAtod(words[2], &focal))
        return CameraCalibration{{focal, focal}};
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<bool> ReadNyuOfBts(const Folder& folder, const DatasetOptions& /*options*/,
                                  Dataset& dataset) {
  const std::vector<Keyed> images = KeyedAfter({"rgb_"}, folder.files, {".jpg", ".png"});
  const std::vector<Keyed> depths = KeyedAfter({"sync_depth_"}, folder.files, {".png"});
  if (images.empty() || depths.empty()) return false;
  const std::optional<CameraCalibration> camera = CameraOfBts(folder.path);
  for (PairFiles& pair : MatchByKey(images, depths, dataset)) pair.calibration = camera;
  return true;
}

}  // namespace fathom
