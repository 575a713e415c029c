// docs/methods.md says how these constants were chosen.
#include "engine/stages/judge/uncertainty.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

// How much worse a method does in a place unlike those that it was calibrated on.
struct Widening {
  // Between these two novelties, the interval grows to `growth` times its width.
  float first_novelty;
  float last_novelty;
  float growth;
  // A few scenes may all have one scale, and then show too small an error. This is added to u, in
  // quadrature, up to kFewScenes; beyond that, less in proportion.
  float few_scenes_doubt;
};

constexpr Widening kWithBackbone{0.82f, 0.98f, 1.6f, 0.35f};
constexpr Widening kWithoutBackbone{0.8f, 0.93f, 2.3f, 0.9f};
constexpr float kFewScenes = 6;

// Of the logarithm of the zoom: the correction for it is right only on average.
constexpr float kZoomDoubt = 0.6f;
// Where a recorded place has changed.
constexpr float kChangedUncertainty = 0.6f;
constexpr float kSpreadPower = 0.4f;

// Moves the interval's width to where the decoders disagree, and keeps its geometric mean. Training
// can't learn this, since all decoders but one have seen each of its pairs.
Eigen::ArrayXf SpreadFactor(const cv::Mat1f& decoder_spread) {
  const Eigen::ArrayXf log_spread =
      (Flat(Blur(ResizePlane(decoder_spread, kJudgeGrid.size()), 2.5f)) + 0.01f).log();
  return (kSpreadPower * (log_spread - log_spread.mean())).exp();
}

// 1 where the place has changed, and for a cell beyond, where the mask may fall short.
Eigen::ArrayXf NearChanges(const cv::Mat1f& changed) {
  cv::Mat1f near;
  cv::dilate(ResamplePlane(changed, kJudgeGrid.size()), near, {});
  return Flat(near);
}

Eigen::ArrayXf InNewPlace(Eigen::ArrayXf u, const DomainShift& shift) {
  const Widening& widening = shift.by_backbone ? kWithBackbone : kWithoutBackbone;
  if (!shift.decoder_spread.empty()) u *= SpreadFactor(shift.decoder_spread);
  const float scarcity =
      widening.few_scenes_doubt * std::min(kFewScenes / shift.training_scenes, 1.0f);
  const float strangeness = std::clamp(
      (shift.novelty - widening.first_novelty) / (widening.last_novelty - widening.first_novelty),
      0.0f, 1.0f);
  return (u.square() + scarcity * scarcity).sqrt() * std::lerp(1.0f, widening.growth, strangeness);
}

}  // namespace

cv::Mat1f Uncertainty(const UncertaintyModel& model, const ErrorCues& cues,
                      const DomainShift& shift) {
  const Prior& prior = cues.prior;
  Eigen::ArrayXf u = Flat(CalibratedUncertainty(model, cues));
  Eigen::ArrayXf unrecorded = Eigen::ArrayXf::Ones(u.size());
  if (prior.views > 0) unrecorded -= Flat(ResamplePlane(prior.trust, kJudgeGrid.size()));
  if (!IsKnownPlace(prior)) u += unrecorded * (InNewPlace(u, shift) - u);
  const float zoom_doubt = kZoomDoubt * std::log(shift.zoom.value_or(1));
  u = (u.square() + (zoom_doubt * unrecorded).square()).sqrt();
  if (!prior.changed.empty()) u = u.max(kChangedUncertainty * NearChanges(prior.changed));
  return AsPlane(u, kJudgeGrid);
}

}  // namespace fathom
