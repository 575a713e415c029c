// docs/methods.md says how these constants were chosen.
#include "engine/stages/judge/uncertainty.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

// Describes how a method's interval widens in places unlike those that it was calibrated on.
struct Widening {
  // Between these two novelties, the interval grows to `growth` times its width.
  float first_novelty;
  float last_novelty;
  float growth;
  // A few training scenes may all share one scale, and then understate the error. This term is
  // added to u in quadrature: in full up to kFewScenes scenes, and in inverse proportion beyond.
  float few_scenes_doubt;
};

constexpr Widening kWithBackbone{0.82f, 0.98f, 1.6f, 0.35f};
constexpr Widening kWithoutBackbone{0.8f, 0.93f, 2.3f, 0.9f};
constexpr float kFewScenes = 6;

// This fraction of log(zoom) is added to u in quadrature, since the lens correction is right only
// on average.
constexpr float kZoomDoubt = 0.6f;
// The minimum uncertainty where a recorded place has changed.
constexpr float kChangedUncertainty = 0.6f;
constexpr float kDoubtPower = 0.4f;

// Returns a factor that widens the interval where the decoder is in doubt. Its geometric mean is 1,
// because the decoder learned its doubt on its own training pairs, where errors are smaller.
Eigen::ArrayXf DoubtFactor(const cv::Mat1f& decoder_doubt) {
  const Eigen::ArrayXf log_doubt =
      (Flat(Blur(ResizePlane(decoder_doubt, kJudgeGrid.size()), 2.5f)) + 0.01f).log();
  return (kDoubtPower * (log_doubt - log_doubt.mean())).exp();
}

// Returns the change mask dilated by one cell, since the mask may be slightly too small.
Eigen::ArrayXf NearChanges(const cv::Mat1f& changed) {
  cv::Mat1f near;
  cv::dilate(ResamplePlane(changed, kJudgeGrid.size()), near, {});
  return Flat(near);
}

Eigen::ArrayXf InNewPlace(Eigen::ArrayXf u, const DomainShift& shift) {
  const Widening& widening = shift.by_backbone ? kWithBackbone : kWithoutBackbone;
  if (!shift.decoder_doubt.empty()) u *= DoubtFactor(shift.decoder_doubt);
  const float scarcity =
      widening.few_scenes_doubt * std::min(kFewScenes / shift.training_scenes, 1.0f);
  const float novelty_ramp = std::clamp(
      (shift.novelty - widening.first_novelty) / (widening.last_novelty - widening.first_novelty),
      0.0f, 1.0f);
  return (u.square() + scarcity * scarcity).sqrt() * std::lerp(1.0f, widening.growth, novelty_ramp);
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
