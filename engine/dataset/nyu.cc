#include "engine/dataset/nyu.h"

#include <array>

#include "engine/dataset/layouts.h"
#include "engine/dataset/mat_file.h"

namespace fathom {

absl::StatusOr<bool> ReadNyu(const Folder& folder, Split split, Dataset& dataset) {
  const fs::path labelled = folder.Find({kNyuFile});
  if (labelled.empty()) return false;
  const fs::path splits = folder.Find({"splits.mat"});
  if (splits.empty()) {
    return absl::NotFoundError(
        labelled.string() + " needs splits.mat beside it, to keep training and test images apart");
  }
  ASSIGN_OR_RETURN(const cv::Mat numbers,
                   About(splits.string(),
                         MatFile(splits).Plane(split == Split::kTrain ? "trainNdxs" : "testNdxs")));
  const MatFile file(labelled);
  RETURN_IF_ERROR(About(labelled.string(), file.Plane("depths", {0}).status()));
  const std::vector<std::string> scenes = file.Strings("scenes");
  for (const int number : cv::Mat1i(numbers)) {
    const bool named = number >= 1 && number <= scenes.size();
    dataset.pairs.push_back({labelled, labelled, named ? scenes[number - 1] : "", std::nullopt,
                             std::max(number, 0) - 1});
  }
  return true;
}

absl::StatusOr<cv::Mat3b> ReadNyuImage(const fs::path& file, int record) {
  const MatFile opened(file);
  std::array<cv::Mat, 3> bgr;
  for (int rgb = 0; rgb < 3; ++rgb) {
    ASSIGN_OR_RETURN(bgr[2 - rgb], opened.Plane("images", {rgb, record}));
  }
  cv::Mat image;
  cv::merge(bgr.data(), bgr.size(), image);
  return cv::Mat3b(image);
}

absl::StatusOr<cv::Mat> ReadNyuDepth(const fs::path& file, int record) {
  return MatFile(file).Plane("depths", {record});
}

}  // namespace fathom
