// Reads NYU Depth V2's labelled file. `images` is rows x columns x RGB x N, `depths` is rows x
// columns x N in metres, and `scenes` has N names. splits.mat lists the 1-based indices `trainNdxs`
// and `testNdxs`.
#include <array>

#include "engine/dataset/layouts/layouts.h"
#include "engine/dataset/layouts/mat_file.h"
#include "engine/io/formats/encode.h"

namespace fathom {
namespace {

absl::StatusOr<std::string> ReadNyuImage(const fs::path& file, int record) {
  const MatFile opened(file);
  std::array<cv::Mat, 3> bgr;
  for (int rgb = 0; rgb < 3; ++rgb) {
    ASSIGN_OR_RETURN(bgr[2 - rgb], opened.Plane("images", {rgb, record}));
  }
  cv::Mat image;
  cv::merge(bgr.data(), bgr.size(), image);
  return EncodeImage(".bmp", cv::Mat3b(image));
}

}  // namespace

absl::StatusOr<bool> ReadNyu(const Folder& folder, const DatasetOptions& options,
                             Dataset& dataset) {
  const fs::path labelled = folder.Find({kNyuFile});
  if (labelled.empty()) return false;
  const fs::path splits = folder.Find({"splits.mat"});
  if (splits.empty()) {
    return absl::NotFoundError(
        labelled.string() + " needs splits.mat beside it, to keep training and test images apart");
  }
  ASSIGN_OR_RETURN(
      const cv::Mat numbers,
      About(splits.string(),
            MatFile(splits).Plane(options.split == Split::kTrain ? "trainNdxs" : "testNdxs")));
  const MatFile file(labelled);
  RETURN_IF_ERROR(About(labelled.string(), file.Plane("depths", {0}).status()));
  const std::vector<std::string> scenes = file.Strings("scenes");
  for (const int number : cv::Mat1i(numbers)) {
    const bool named = number >= 1 && number <= scenes.size();
    const int record = std::max(number, 0) - 1;
    dataset.pairs.push_back(
        {.image = labelled,
         .depth = labelled,
         .scene = named ? scenes[record] : "",
         .record = record,
         .read_image = [=] { return ReadNyuImage(labelled, record); },
         .read_depth = [=] { return MatFile(labelled).Plane("depths", {record}); }});
  }
  return true;
}

}  // namespace fathom
