#include "trainer/validate/fit_zoom.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/simd/interpolate.h"
#include "trainer/ingest/augment.h"

namespace fathom {
namespace {

constexpr int kSample = 200;
constexpr float kZoom = 1.5f;

cv::Rect Centre(cv::Size size) {
  const cv::Point margin(size.width * (1 - 1 / kZoom) / 2, size.height * (1 - 1 / kZoom) / 2);
  return {margin, cv::Point(size) - margin};
}

}  // namespace

absl::StatusOr<float> FitZoomResponse(const HeldOutEstimator& held_out, Method method,
                                      const Workers& workers) {
  const HoldoutKind kind = StrictestHoldout(held_out.model.index);
  const int count = held_out.set.pairs.size();
  std::vector<int> pairs =
      EvenSampleIf(count, kSample, [&](int pair) { return held_out.CanJudge(pair, method); });
  // Pairs that the adapters saw are a last resort, since they were seen at many zooms.
  if (pairs.size() < kMinPairsToStack) pairs = EvenSample(count, kSample);
  std::vector<float> shortfalls(pairs.size());
  RETURN_IF_ERROR(
      workers.Try(absl::StrCat("Zooming ", Name(method)), pairs.size(), [&](int i) -> absl::Status {
        ASSIGN_OR_RETURN(const Frame frame, held_out.set.ReadFrame(pairs[i], kSharpSize));
        Overrides overrides = held_out.OverridesWithout(pairs[i], kind);
        overrides.registration = overrides.refinement = false;
        const auto log_depth_of = [&](const cv::Mat3b& pixels) {
          const TracedEstimate estimate =
              held_out.Estimate(MakeFrame({pixels, {pixels.size()}}), method, overrides);
          return ResizePlane(estimate.trace.log_depth, kViewGrid.size());
        };
        const cv::Mat3b& whole = frame.image.pixels;
        const cv::Mat3b centre = whole(Centre(whole.size())).clone();
        shortfalls[i] = cv::mean(log_depth_of(whole)(Centre(kViewGrid.size())))[0];
        BackboneOutput backbone_output;
        if (PlanOf(method).backbone) {
          backbone_output = DecodeCached(
              held_out.model.pretrained, *held_out.tokens, {centre, {centre.size()}},
              Quality::kMedium, held_out.decodings.decoders[held_out.folds.of_pair[pairs[i]]]);
          overrides.backbone_output = &backbone_output;
        }
        shortfalls[i] -= cv::mean(log_depth_of(centre))[0];
        return absl::OkStatus();
      }));
  const float mean = std::reduce(shortfalls.begin(), shortfalls.end()) / shortfalls.size();
  return std::clamp(mean / std::log(kZoom), 0.0f, 1.0f);
}

}  // namespace fathom
