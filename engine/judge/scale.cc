#include "engine/judge/scale.h"

#include <algorithm>
#include <cmath>

namespace fathom {
namespace {

constexpr float kMostZoom = 2;
constexpr float kShapeTolerance = 0.03f;
constexpr float kKnownShare = 0.3f;  // Less could be one poster that hangs in two places.

// A camera may be turned on its side, but a picture of another shape is not its whole frame.
bool HasTrainingShape(const Model& model, const Lens& lens, std::span<const Neighbour> neighbours) {
  const auto elongation = [](const Lens& of) { return std::abs(std::log(of.aspect())); };
  return std::ranges::any_of(neighbours, [&](const Neighbour& neighbour) {
    const Lens& theirs = model.lenses[PairOf(neighbour.entry)];
    return std::abs(elongation(theirs) - elongation(lens)) <= kShapeTolerance;
  });
}

}  // namespace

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

Verdict JudgeScale(const Model& model, Method method, const Lens& lens, bool same_camera,
                   const Trace& trace) {
  const bool registered = trace.prior.views > 0;
  if (registered && Flat(trace.prior.trust).mean() >= kKnownShare) return Verdict::kKnownPlace;
  const bool by_backbone = method == Method::kAccurate;
  if (!IsFamiliar(by_backbone ? model.pretrained.populations : model.populations, trace.statistics))
    return Verdict::kUnfamiliarScene;
  if (trace.zoom) {
    return std::max(*trace.zoom, 1 / *trace.zoom) <= kMostZoom ? Verdict::kLensCorrected
                                                               : Verdict::kDistantLens;
  }
  if (same_camera && HasTrainingShape(model, lens, trace.neighbours)) return Verdict::kSameCamera;
  return registered ? Verdict::kKnownPlace : Verdict::kUnknownLens;
}

}  // namespace fathom
