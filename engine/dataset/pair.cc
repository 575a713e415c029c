#include "engine/dataset/pair.h"

#include "engine/dataset/depth_file.h"

namespace fathom {

absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre) {
  Pair pair;
  ASSIGN_OR_RETURN(pair.image_file, ReadFile(files.image));
  ASSIGN_OR_RETURN(pair.frame, About(files.image.string(), DecodeFrame(pair.image_file)));
  ASSIGN_OR_RETURN(const cv::Mat1f depth, ReadDepth(files.depth, depth_units_per_metre));
  ASSIGN_OR_RETURN(pair.depth_m,
                   About(files.image.string(), AlignToImage(depth, pair.frame.image)));
  return pair;
}

}  // namespace fathom
