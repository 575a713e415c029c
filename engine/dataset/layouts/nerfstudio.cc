// Reads nerfstudio's transforms.json, and Instant NGP's, from which it derives. `frames` lists the
// files, and each of the camera's values is either in a frame or at the top of the file.
#include <set>

#include <nlohmann/json.hpp>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

using nlohmann::json;

std::string DepthOfFrame(const json& frame) {
  if (!frame.is_object()) return "";
  return frame.value("depth_file_path", frame.value("depth_path", ""));
}

absl::StatusOr<std::optional<CameraCalibration>> CameraOfFrame(const json& top, const json& frame) {
  const auto value = [&](const char* key, double otherwise = 0) {
    return frame.value(key, top.value(key, otherwise));
  };
  const double fx = value("fl_x");
  if (fx == 0) return std::nullopt;
  const std::string model = frame.value(
      "camera_model",
      top.value("camera_model", top.value("is_fisheye", false) ? "OPENCV_FISHEYE" : "OPENCV"));
  const bool fisheye = model == "OPENCV_FISHEYE";
  if (!fisheye &&
      !std::set<std::string>{"OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL"}
           .contains(model)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its camera_model is ", model, "; the supported ones are OPENCV and OPENCV_FISHEYE"));
  }
  // The format puts the first pixel's centre at 0.5, where Fathom has 0.
  CameraCalibration camera{{fx, value("fl_y", fx), value("cx", 0.5) - 0.5, value("cy", 0.5) - 0.5},
                           {cvRound(value("w")), cvRound(value("h"))}};
  ASSIGN_OR_RETURN(
      camera.distortion,
      fisheye ? MakeDistortion(LensModel::kFisheye,
                               std::array{value("k1"), value("k2"), value("k3"), value("k4")})
              : MakeDistortion(
                    LensModel::kBrownConrady,
                    std::array{value("k1"), value("k2"), value("p1"), value("p2"), value("k3")}));
  RETURN_IF_ERROR(GivenCamera{.calibration = camera}.Check());
  return camera;
}

// Returns the images of the split, or none if the file does not divide its frames.
std::set<fs::path> ImagesOfSplit(const fs::path& folder, const json& top, Split split) {
  constexpr std::array kLists = {"train_filenames", "val_filenames", "test_filenames"};
  const auto names = [&](int list) { return top.value(kLists[list], std::vector<std::string>()); };
  const int wanted = static_cast<int>(split);
  std::set<fs::path> images;
  for (const std::string& name : names(wanted > 0 && names(wanted).empty() ? 3 - wanted : wanted))
    images.insert(ListedPath(folder, name).lexically_normal());
  return images;
}

absl::StatusOr<bool> ReadFrames(const fs::path& folder, const json& top, Split split,
                                Dataset& dataset) {
  const json& frames = top.at("frames");
  if (std::ranges::all_of(frames, &std::string::empty, DepthOfFrame)) return false;
  const std::set<fs::path> wanted = ImagesOfSplit(folder, top, split);
  for (const json& frame : frames) {
    PairFiles pair{ListedPath(folder, frame.at("file_path").get<std::string>()).lexically_normal()};
    if (!wanted.empty() && !wanted.contains(pair.image)) continue;
    if (DepthOfFrame(frame).empty()) {
      dataset.problems.push_back(pair.Name() + ": its frame has no depth_file_path");
      continue;
    }
    // Instant NGP lets a PNG's extension be left out.
    if (!pair.image.has_extension()) pair.image += ".png";
    pair.depth = ListedPath(folder, DepthOfFrame(frame)).lexically_normal();
    if (frame.contains("mask_path"))
      pair.mask = ListedPath(folder, frame.at("mask_path").get<std::string>());
    ASSIGN_OR_RETURN(pair.calibration, CameraOfFrame(top, frame));
    dataset.pairs.push_back(std::move(pair));
  }
  return true;
}

}  // namespace

absl::StatusOr<bool> ReadNerfstudio(const Folder& folder, const DatasetOptions& options,
                                    Dataset& dataset) {
  const fs::path file = folder.Find({"transforms.json"});
  if (file.empty()) return false;
  const json top = ReadJson(file);
  if (top.is_discarded()) return absl::InvalidArgumentError(file.string() + ": not valid JSON");
  if (!top.contains("frames")) return false;
  return About(file.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                 return ReadFrames(folder.path, top, options.split, dataset);
               }));
}

}  // namespace fathom
