#include "engine/dataset/pair.h"

#include "engine/dataset/depth_file.h"
#include "engine/dataset/nyu.h"
#include "engine/formats/encode.h"

namespace fathom {

absl::StatusOr<std::string> ReadImageFile(const PairFiles& files) {
  if (!files.record) return ReadFile(files.image);
  ASSIGN_OR_RETURN(const cv::Mat3b image,
                   About(files.Name(), ReadNyuImage(files.image, *files.record)));
  return EncodeImage(".bmp", image);
}

absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre) {
  Pair pair;
  ASSIGN_OR_RETURN(pair.image_file, ReadImageFile(files));
  ASSIGN_OR_RETURN(pair.frame, About(files.Name(), DecodeFrame(pair.image_file)));
  ASSIGN_OR_RETURN(
      const cv::Mat1f depth,
      ReadDepth(files.depth, depth_units_per_metre ? depth_units_per_metre : files.units_per_metre,
                files.record));
  ASSIGN_OR_RETURN(pair.depth_m, About(files.Name(), AlignToImage(depth, pair.frame.image)));
  return pair;
}

}  // namespace fathom
