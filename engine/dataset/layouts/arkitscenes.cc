// Reads one video of ARKitScenes (Baruch et al., 2021). Each asset is a folder of files named
// VIDEO_SECONDS.png, and depth is in millimetres. ASSET_intrinsics has a .pincam file for each
// image, and metadata.csv says on which side of each video the sky is.
#include <absl/strings/ascii.h>

#include "engine/dataset/layouts/csv.h"
#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

struct ArkitAssets {
  std::string_view image;
  std::string_view depth;
  std::string_view confidence;
};

// The best assets come first. highres_depth is from a laser scanner, and lowres_depth from the
// iPad.
constexpr auto kArkitAssets =
    std::to_array<ArkitAssets>({{"wide", "highres_depth"},
                                {"vga_wide", "lowres_depth", "confidence"},
                                {"wide", "lowres_depth", "confidence"},
                                {"lowres_wide", "lowres_depth", "confidence"}});

int TurnsToSky(const fs::path& folder, const std::string& image_name) {
  constexpr auto kHeader = std::to_array<std::string_view>({"video_id", "sky_direction"});
  constexpr auto kSides = std::to_array<std::string_view>({"up", "left", "down", "right"});
  for (const fs::path& above : FoldersUpFrom(folder, 3)) {
    const std::string text = ReadFile(above / "metadata.csv").value_or("");
    for (const CsvRow& row : ReadCsv(text, kHeader, 2).value_or(std::vector<CsvRow>())) {
      if (image_name.starts_with(row.cells[0] + "_"))
        return (std::ranges::find(kSides, absl::AsciiStrToLower(row.cells[1])) - kSides.begin()) %
               4;
    }
  }
  return 0;
}

absl::StatusOr<CameraCalibration> ReadPincam(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  const std::vector<double> values = ParseNumbers(text);
  if (values.size() != 6)
    return absl::InvalidArgumentError(file.string() + ": not a width, height, fx, fy, cx and cy");
  return CameraCalibration{{values[2], values[3], values[4], values[5]},
                           {cvRound(values[0]), cvRound(values[1])}};
}

}  // namespace

absl::StatusOr<bool> ReadArkitScenes(const Folder& folder, const DatasetOptions& /*options*/,
                                     Dataset& dataset) {
  const auto* const assets = std::ranges::find_if(kArkitAssets, [&](const ArkitAssets& both) {
    return !folder.Find({both.image}).empty() && !folder.Find({both.depth}).empty();
  });
  if (assets == kArkitAssets.end()) return false;
  const auto frames_of = [&](std::string_view asset) {
    return StampedByName(folder.FilesIn(asset), 1);
  };
  const std::vector<Stamped> images = frames_of(assets->image);
  // A camera's file may be stamped a millisecond away from its image.
  const std::vector<Stamped> cameras = frames_of(absl::StrCat(assets->image, "_intrinsics"));
  const fs::path confidence = folder.Find({assets->confidence});
  const int turns = images.empty() ? 0 : TurnsToSky(folder.path, images[0].file.filename());
  absl::Status status;
  MatchByTime(folder.path, images, frames_of(assets->depth), dataset,
              [&](PairFiles& pair, const Stamped& image, const Stamped& depth) {
                pair.quarter_turns = turns;
                if (!confidence.empty() && Exists(confidence / depth.file.filename()))
                  pair.mask = confidence / depth.file.filename();
                if (cameras.empty()) return;
                const auto camera = ReadPincam(Nearest(cameras, image.seconds).file);
                if (camera.ok()) pair.calibration = *camera;
                status.Update(camera.status());
              });
  RETURN_IF_ERROR(status);
  return true;
}

}  // namespace fathom
