#include "tools/starter/recalibrate.h"

#include <algorithm>
#include <cmath>

#include "engine/base/statistics.h"
#include "engine/dataset/pair.h"
#include "engine/pipeline.h"
#include "engine/simd/interpolate.h"
#include "trainer/optimise/fit_decoder.h"

namespace fathom {
namespace {

struct Residual {
  float error;  // This is the estimate's log depth, less the truth's.
  float uncertainty;
};

absl::StatusOr<std::vector<Residual>> ResidualsOf(const Dataset& dataset,
                                                  const std::vector<bool>& unseen,
                                                  const ModelParameters& model, Quality quality,
                                                  const Workers& workers) {
  constexpr int kStride = 7;
  std::vector<std::vector<Residual>> of_pair(unseen.size());
  RETURN_IF_ERROR(workers.Try("Recalibrating", unseen.size(), [&](int i) -> absl::Status {
    if (!unseen[i]) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(dataset.pairs[i], std::nullopt));
    const Estimate estimate =
        EstimateFrame(model, pair.frame, {.quality = quality, .uncertainty = true});
    const cv::Mat1f depth_m = ResizePlane(estimate.depth_m, pair.depth_m.size());
    const cv::Mat1f uncertainty = ResizePlane(estimate.uncertainty, depth_m.size());
    for (int pixel = 0; pixel < depth_m.total(); pixel += kStride) {
      if (const float truth_m = pair.depth_m(pixel); truth_m > 0)
        of_pair[i].push_back({std::log(depth_m(pixel) / truth_m), uncertainty(pixel)});
    }
    return absl::OkStatus();
  }));
  std::vector<Residual> all;
  for (const std::vector<Residual>& some : of_pair) all.insert(all.end(), some.begin(), some.end());
  return all;
}

// Returns the shift of log depth with the least AbsRel. That is a weighted median of the errors.
float BestShift(std::vector<Residual> residuals) {
  std::ranges::sort(residuals, {}, &Residual::error);
  double above = 0;
  for (const Residual& residual : residuals) above += std::exp(residual.error) / 2;
  for (const Residual& residual : residuals) {
    above -= std::exp(residual.error);
    if (above <= 0) return -residual.error;
  }
  return 0;
}

}  // namespace

absl::Status Recalibrate(const fs::path& folder, const std::vector<bool>& unseen,
                         const Workers& workers, ModelParameters& model) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder, Split::kTrain));
  if (dataset.pairs.size() != unseen.size())
    return absl::InvalidArgumentError("training left some of the pairs out");
  std::array<std::vector<Residual>, kQualities.size()> residuals;
  float shift = 0;
  for (int i = 0; i < kQualities.size(); ++i) {
    ASSIGN_OR_RETURN(residuals[i], ResidualsOf(dataset, unseen, model, kQualities[i], workers));
    shift += BestShift(residuals[i]) / kQualities.size();
  }
  ShiftLogDepth(shift, model.pretrained.decoder);
  for (int i = 0; i < kQualities.size(); ++i) {
    std::vector<float> ratios(residuals[i].size());
    std::ranges::transform(residuals[i], ratios.begin(), [&](const Residual& residual) {
      return std::abs(residual.error + shift) / residual.uncertainty;
    });
    model.CalibrationOf(Method::kAccurate, kQualities[i]).uncertainty.factors[0] *=
        Quantile(ratios, 0.9);
  }
  return absl::OkStatus();
}

}  // namespace fathom
