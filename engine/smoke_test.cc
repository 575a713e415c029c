#include "engine/smoke_test.h"

#include "engine/base/grids.h"
#include "engine/estimator.h"

namespace fathom {

absl::Status SmokeTest(const Model& model) {
  cv::Mat3b noise(kFrameGrid.size());
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);

  for (const Method method : MethodsOf(model)) {
    const Estimate estimate =
        EstimateImage(model, {noise, {noise.size()}}, {.method = method, .uncertainty = true});
    if (!cv::checkRange(estimate.depth_m, /*quiet=*/true, nullptr, 1e-30) ||
        !cv::checkRange(estimate.uncertainty)) {
      return absl::DataLossError(absl::StrCat("`", Name(method), "` gives no finite depth"));
    }
  }
  return absl::OkStatus();
}

}  // namespace fathom
