#include "engine/dataset/layouts/make3d.h"

#include <array>

#include <absl/strings/match.h>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/mat_file.h"

namespace fathom {
namespace {

// Returns the mean of the lower half of the rows minus the mean of the upper half.
double VerticalTrend(const cv::Mat& values) {
  const int half = values.rows / 2;
  return cv::mean(values.rowRange(values.rows - half, values.rows))[0] -
         cv::mean(values.rowRange(0, half))[0];
}

}  // namespace

absl::StatusOr<bool> ReadMake3d(const Folder& folder, const DatasetOptions& options,
                                Dataset& dataset) {
  // The archives unpack to these folders. The user may give their parent, or an image folder
  // itself.
  constexpr std::string_view kTrain = "Train400Img";
  constexpr std::string_view kTest = "Test134";
  fs::path images = fs::canonical(folder.path);
  if (!folder.Find({kTrain, kTest}).empty()) {
    const std::string_view half = options.split == Split::kTrain ? kTrain : kTest;
    images = folder.Find({half});
    if (images.empty())
      return absl::NotFoundError(
          absl::StrCat(folder.path.string(), " is Make3D without its folder ", half));
  }
  const bool test = absl::EqualsIgnoreCase(images.filename().string(), kTest);
  fs::path depths;
  if (test || absl::EqualsIgnoreCase(images.filename().string(), kTrain)) {
    const Folder parent(images.parent_path());
    depths = test ? parent.Find({"Gridlaserdata", "Test134Depth"}) : parent.Find({"Train400Depth"});
    if (depths.empty())
      return absl::NotFoundError(absl::StrCat(
          images.string(), " needs ", test ? "Gridlaserdata" : "Train400Depth", " beside it"));
  }
  const std::vector<Keyed> maps =
      KeyedAfter({"depth_sph_corr-", "depth-"},
                 depths.empty() ? folder.files : ListFiles(depths).files, {".mat"});
  const std::vector<Keyed> photos =
      KeyedAfter({"img-"}, depths.empty() ? folder.files : ListFiles(images).files, {".jpg"});
  if (maps.empty() || photos.empty()) return false;
  MatchByKey(photos, maps, dataset);
  return true;
}

absl::StatusOr<cv::Mat> ReadMake3dDepth(const fs::path& file) {
  const MatFile opened(file);
  if (!opened.Shape("depthMap").empty()) return opened.Plane("depthMap");
  std::array<cv::Mat, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    ASSIGN_OR_RETURN(const cv::Mat values, opened.Plane("Position3DGrid", {axis}));
    axes[axis] = cv::Mat1f(values);
  }
  // The ray directions show whether the grid is transposed or flipped.
  cv::Mat depth = axes[2];
  cv::Mat up = axes[0] / cv::max(depth, 1e-3);
  cv::Mat right = axes[1] / cv::max(depth, 1e-3);
  if (std::abs(VerticalTrend(up.t())) > std::abs(VerticalTrend(up))) {
    for (cv::Mat* plane : {&depth, &up, &right}) *plane = plane->t();
  }
  if (VerticalTrend(up) > 0) cv::flip(depth, depth, 0);
  if (VerticalTrend(right.t()) < 0) cv::flip(depth, depth, 1);
  return depth;
}

}  // namespace fathom
