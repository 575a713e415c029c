#include "engine/evidence.h"

#include "engine/base/without_ipp.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/align/fit_evidence.h"
#include "engine/stages/rectify/crop.h"

namespace fathom {
namespace {

// With each frame, carried evidence loses this share of its detail, and its interval moves this
// share of the way to the estimate's own. Its scale stays, since the camera and the scene do.
constexpr float kFadePerFrame = 0.01f;
constexpr int kMaxCarriedFrames = 150;  // After these, it is forgotten.
// Carrying it at all adds this to the interval, since the estimate wavers between frames.
constexpr float kCarriedDoubt = 0.05f;

// Returns the measurements in pixels of the picture between the bars.
Measurements InsideBars(const Picture& picture, Measurements measurements) {
  const cv::Size decoded = picture.whole.pixels.size();
  if (picture.window.size() == decoded) return measurements;
  const cv::Point2f corner = ScaleRect(picture.window, decoded, picture.whole.size()).tl();
  for (MeasuredPoint& point : measurements.points) point.at -= corner;
  for (KnownLength& length : measurements.lengths) {
    length.from -= corner;
    length.to -= corner;
  }
  if (cv::Mat1f& map = measurements.depth_m; !map.empty())
    map = map(ScaleRect(picture.window, decoded, map.size())).clone();
  return measurements;
}

int MeasuredPixels(const Measurements& measurements) {
  return measurements.depth_m.empty() ? 0 : cv::countNonZero(measurements.depth_m);
}

void SetVerdict(Verdict verdict, Estimate& estimate) {
  estimate.verdict = verdict;
  estimate.explanation = TextOf(verdict).reason;
}

void Judge(EvidenceOutcome outcome, Estimate& estimate) {
  switch (outcome) {
    using enum EvidenceOutcome;
    case kDepth:
      SetVerdict(Verdict::kMeasuredDepth, estimate);
      break;
    case kLength:
      SetVerdict(Verdict::kKnownLength, estimate);
      break;
    case kGround:
      SetVerdict(Verdict::kCameraHeight, estimate);
      break;
    case kDisagrees:
      SetVerdict(Verdict::kEvidenceDisagrees, estimate);
      break;
    case kNoGround:
      if (estimate.verdict != Verdict::kKnownPlace) SetVerdict(Verdict::kNoGround, estimate);
      break;
    case kLensUnknown:
      SetVerdict(Verdict::kTooLittleEvidence, estimate);
      estimate.explanation =
          "a length or a height gives metres only through a known lens; give --fov";
      break;
    case kNothing:
      if (!TextOf(estimate.verdict).metric) SetVerdict(Verdict::kTooLittleEvidence, estimate);
  }
}

void ApplyCarried(CarriedEvidence& carried, cv::Mat1f& log_depth, Estimate& estimate) {
  auto correction = Flat(carried.correction);
  correction += kFadePerFrame * (correction.mean() - correction);
  auto uncertainty = Flat(carried.uncertainty);
  if (++carried.frames == 1)
    uncertainty = (uncertainty.square() + kCarriedDoubt * kCarriedDoubt).sqrt();
  const cv::Mat1f own = ResizePlane(estimate.uncertainty, carried.uncertainty.size());
  uncertainty += kFadePerFrame * (Flat(own) - uncertainty).max(0.0f);

  log_depth = cv::Mat1f(log_depth + ResizePlane(carried.correction, log_depth.size()));
  estimate.uncertainty = carried.uncertainty.clone();
  estimate.evidence.carried = true;
  SetVerdict(carried.verdict, estimate);
}

}  // namespace

void ApplyEvidence(const Picture& picture, const Measurements& measurements,
                   CarriedEvidence& carried, cv::Mat1f& log_depth, TracedEstimate& estimate) {
  const WithoutIpp without_ipp;
  // A correction means nothing once the estimate has begun or ceased to come from a recording.
  const bool recorded = estimate.verdict == Verdict::kKnownPlace;
  if (carried.frames >= kMaxCarriedFrames || carried.recorded != recorded) carried = {};
  if (!measurements.empty()) {
    const Measurements inside = InsideBars(picture, measurements);
    const DomainShift& shift = estimate.trace.shift;
    const EvidenceFit fit = FitEvidence({.log_depth = log_depth,
                                         .uncertainty = estimate.uncertainty,
                                         .image = picture.given.pixels,
                                         .camera = picture.given.camera,
                                         .metric = TextOf(estimate.verdict).metric,
                                         .familiar = shift.novelty <= 1,
                                         .detailed = shift.by_backbone},
                                        inside);
    // Recent evidence says more than the camera's height, which every frame repeats.
    const bool outranked = fit.outcome == EvidenceOutcome::kGround && !carried.correction.empty() &&
                           carried.verdict != Verdict::kCameraHeight;
    estimate.evidence = fit.report;
    estimate.evidence.ground_used &= !outranked;
    if (inside.depth_m.data != measurements.depth_m.data)
      estimate.evidence.depths_dropped += MeasuredPixels(measurements) - MeasuredPixels(inside);
    Judge(fit.outcome, estimate);
    if (fit.outcome == EvidenceOutcome::kDisagrees) carried = {};
    if (fit.outcome == EvidenceOutcome::kDepth && shift.novelty > 1)
      estimate.explanation += ", whose unit can't be checked in so unfamiliar a scene";
    if (!fit.log_depth.empty() && !outranked) {
      log_depth = fit.log_depth;
      estimate.uncertainty = fit.uncertainty;
      carried = {};
      if (TextOf(estimate.verdict).metric)
        carried = {fit.correction, fit.uncertainty.clone(), estimate.verdict, recorded};
      return;
    }
  }
  if (!carried.correction.empty()) ApplyCarried(carried, log_depth, estimate);
}

}  // namespace fathom
