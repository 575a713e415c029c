// Makes a large data set from a small one, for timing. The result has no new places.

#include <CLI/CLI.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "common/progress.h"
#include "common/run.h"
#include "engine/base/random.h"
#include "engine/dataset/pair.h"

namespace fathom {
namespace {

// Writes a copy that is zoomed by up to 2x, shifted, rotated by up to 5 degrees, and re-exposed.
void WriteCopy(const cv::Mat3b& image, const cv::Mat1f& depth_m, int number, const fs::path& out) {
  cv::RNG random = SeededRandom(number);
  const double kept = random.uniform(0.5, 1.0);
  const cv::Point2d centre(0.5 + (1 - kept) * random.uniform(-0.5, 0.5),
                           0.5 + (1 - kept) * random.uniform(-0.5, 0.5));
  const double degrees = random.uniform(-5.0, 5.0);
  const auto warped = [&](const cv::Mat& from, cv::Size size, int interpolation) {
    const cv::Point2d middle(centre.x * from.cols, centre.y * from.rows);
    cv::Matx23d warp = cv::getRotationMatrix2D_(middle, degrees, size.width / (kept * from.cols));
    warp(0, 2) += size.width / 2.0 - middle.x;
    warp(1, 2) += size.height / 2.0 - middle.y;
    cv::Mat to;
    cv::warpAffine(from, to, warp, size, interpolation, cv::BORDER_REFLECT);
    return to;
  };
  cv::Mat1w millimetres;
  warped(depth_m, {80, 60}, cv::INTER_NEAREST).convertTo(millimetres, CV_16U, 1000 * kept);
  cv::imwrite(out / absl::StrCat(number, ".png"), millimetres);
  cv::imwrite(out / absl::StrCat(number, ".jpg"),
              warped(image, {320, 240}, cv::INTER_LINEAR) * random.uniform(0.7, 1.2),
              {cv::IMWRITE_JPEG_QUALITY, 85});
}

// The copies are interleaved, so the first rows of pairs.csv form a smaller set of the same kind.
absl::Status Augment(const fs::path& source, int count, const fs::path& out) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(source));
  const int sources = dataset.pairs.size();
  RETURN_IF_ERROR(CreateFolders(out / "files"));
  RETURN_IF_ERROR(Workers().Try("Augmenting", sources, [&](int first) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(dataset.pairs[first], {}));
    ASSIGN_OR_RETURN(const Image image, DecodeImage(pair.image_file));
    for (int number = first; number < count; number += sources)
      WriteCopy(image.pixels, pair.depth_m, number, out / "files");
    return absl::OkStatus();
  }));
  std::string rows = "image,depth,scene\n";
  for (int number = 0; number < count; ++number)
    absl::StrAppend(&rows, "files/", number, ".jpg,files/", number, ".png,",
                    dataset.pairs[number % sources].scene, "\n");
  return WriteFile(out / "pairs.csv", rows);
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::filesystem::path source;
  std::filesystem::path out;
  int count = 0;
  CLI::App app("Writes varied copies of a data set's pairs.", "fathom-augment");
  app.add_option("DATASET", source)->required();
  app.add_option("--pairs", count)->required();
  app.add_option("--out", out)->required();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::Augment(source, count, out); });
}
