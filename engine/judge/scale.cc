#include "engine/judge/scale.h"

#include <algorithm>
#include <cmath>

namespace fathom {
namespace {

constexpr float kMostZoom = 2;
constexpr int kMinScenes = 3;
constexpr float kShapeTolerance = 0.03f;
constexpr float kKnownShare = 0.3f;  // Less could be one poster that hangs in two places.

bool HasTrainingShape(const Model& model, const Lens& lens, std::span<const Neighbour> neighbours) {
  return std::ranges::any_of(neighbours, [&](const Neighbour& neighbour) {
    return SameShape(model.lenses[PairOf(neighbour.entry)], lens);
  });
}

}  // namespace

bool SameShape(const Lens& a, const Lens& b) {
  const auto elongation = [](const Lens& lens) {
    return std::max(lens.aspect(), 1 / lens.aspect());
  };
  return std::abs(elongation(a) / elongation(b) - 1) <= kShapeTolerance;
}

std::optional<float> ZoomOf(const Model& model, const Lens& lens,
                            std::span<const Neighbour> neighbours) {
  if (lens.focal_length == 0) return std::nullopt;
  float log_sum = 0;
  float known = 0;
  for (const Neighbour& neighbour : neighbours) {
    const float theirs = model.lenses[PairOf(neighbour.entry)].focal_length;
    if (theirs == 0) continue;
    log_sum += neighbour.weight * std::log(lens.focal_length / theirs);
    known += neighbour.weight;
  }
  if (known < 0.5f) return std::nullopt;
  return std::exp(log_sum / known);
}

bool IsKnownPlace(const Prior& prior) {
  return prior.views > 0 && Flat(prior.trust).mean() >= kKnownShare;
}

Verdict JudgeScale(const Model& model, Method method, const Lens& lens, bool same_camera,
                   const Trace& trace) {
  const bool registered = trace.prior.views > 0;
  if (IsKnownPlace(trace.prior)) return Verdict::kKnownPlace;
  if (trace.novelty > 1) return Verdict::kUnfamiliarScene;
  const bool calibrated = model.CalibrationOf(method).uncertainty.factors[0] > 0;
  if (!registered && !calibrated && trace.training_scenes < kMinScenes)
    return Verdict::kTooFewScenes;
  if (trace.zoom) {
    return std::max(*trace.zoom, 1 / *trace.zoom) <= kMostZoom ? Verdict::kLensCorrected
                                                               : Verdict::kDistantLens;
  }
  if (same_camera && HasTrainingShape(model, lens, trace.neighbours)) return Verdict::kSameCamera;
  return registered ? Verdict::kKnownPlace : Verdict::kUnknownLens;
}

}  // namespace fathom
