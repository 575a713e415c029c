#include "tools/starter/recalibrate.h"

#include <cmath>

#include "engine/base/statistics.h"
#include "engine/dataset/pair.h"
#include "engine/pipeline.h"
#include "engine/simd/interpolate.h"

namespace fathom {

absl::Status Recalibrate(const fs::path& folder, const std::vector<bool>& unseen,
                         const Workers& workers, ModelParameters& model) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder, Split::kTrain));
  if (dataset.pairs.size() != unseen.size())
    return absl::InvalidArgumentError("training left some of the pairs out");
  for (const Quality quality : kQualities) {
    std::vector<std::vector<float>> ratios(unseen.size());
    RETURN_IF_ERROR(workers.Try("Recalibrating", unseen.size(), [&](int i) -> absl::Status {
      if (!unseen[i]) return absl::OkStatus();
      ASSIGN_OR_RETURN(const Pair pair, ReadPair(dataset.pairs[i], std::nullopt));
      const Estimate estimate =
          EstimateFrame(model, pair.frame, {.quality = quality, .uncertainty = true});
      const cv::Mat1f depth_m = ResizePlane(estimate.depth_m, pair.depth_m.size());
      const cv::Mat1f uncertainty = ResizePlane(estimate.uncertainty, depth_m.size());
      for (int pixel = 0; pixel < depth_m.total(); ++pixel) {
        if (const float truth_m = pair.depth_m(pixel); truth_m > 0)
          ratios[i].push_back(std::abs(std::log(depth_m(pixel) / truth_m)) / uncertainty(pixel));
      }
      return absl::OkStatus();
    }));
    std::vector<float> all;
    for (const std::vector<float>& some : ratios) all.insert(all.end(), some.begin(), some.end());
    model.CalibrationOf(Method::kAccurate, quality).uncertainty.factors[0] *= Quantile(all, 0.9);
  }
  return absl::OkStatus();
}

}  // namespace fathom
