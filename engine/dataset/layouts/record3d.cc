// Reads Record3D's "EXR + JPG" export: rgb/N.jpg, and depth/N.exr in metres. metadata.json has the
// camera matrix K by columns, for images of w by h, and may have [fx, fy, cx, cy] for each frame.
#include <nlohmann/json.hpp>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/sidecars.h"

namespace fathom {
namespace {

absl::Status AddRecord3dCameras(const nlohmann::json& metadata, std::span<PairFiles> pairs) {
  const std::array<double, 9> k = metadata.at("K");
  const cv::Size size(metadata.at("w").get<int>(), metadata.at("h").get<int>());
  const auto each_frame =
      metadata.value("perFrameIntrinsicCoeffs", std::vector<std::array<double, 4>>());
  for (PairFiles& pair : pairs) {
    const double frame = NumberAtEnd(pair.image).value_or(each_frame.size());
    const auto [fx, fy, cx, cy] =
        frame < each_frame.size() ? each_frame[frame] : std::array{k[0], k[4], k[6], k[7]};
    pair.calibration = {{fx, fy, cx, cy}, size};
    RETURN_IF_ERROR(GivenCamera{.calibration = pair.calibration}.Check());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> ReadRecord3d(const Folder& folder, const DatasetOptions& options,
                                  Dataset& dataset) {
  const fs::path file = folder.Find({"metadata.json", "metadata"});
  if (file.empty() || folder.Find({"rgb"}).empty()) return false;
  const nlohmann::json metadata = ReadJson(file);
  if (metadata.is_discarded() && Extension(file) == ".json")
    dataset.notes.push_back(file.string() + ": passed over, since it is not valid JSON");
  // Other programs write a file of this name too.
  if (!metadata.contains("K") || !metadata.contains("w") || !metadata.contains("h")) return false;
  const size_t first = dataset.pairs.size();
  ASSIGN_OR_RETURN(const bool paired, ReadParallelFolders(folder, options, dataset));
  RETURN_IF_ERROR(About(file.string(), CatchAs(absl::StatusCode::kInvalidArgument, [&] {
                          return AddRecord3dCameras(metadata,
                                                    std::span(dataset.pairs).subspan(first));
                        })));
  return paired;
}

}  // namespace fathom
