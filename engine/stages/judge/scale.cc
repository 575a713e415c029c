#include "engine/stages/judge/scale.h"

#include <algorithm>
#include <cmath>

namespace fathom {
namespace {

constexpr float kMaxZoom = 2;
constexpr int kMinScenes = 3;
// A smaller registered fraction could be just one poster that hangs in two places.
constexpr float kKnownShare = 0.3f;

}  // namespace

std::optional<float> ZoomOf(const Camera& query, std::span<const Camera> camera_of_pair,
                            std::span<const Neighbour> neighbours) {
  if (!query.known()) return std::nullopt;
  float log_sum = 0;
  float known = 0;
  for (const Neighbour& neighbour : neighbours) {
    const Camera& theirs = camera_of_pair[PairOf(neighbour.entry)];
    if (!theirs.known()) continue;
    log_sum += neighbour.weight * std::log(query.focal_length / theirs.focal_length);
    known += neighbour.weight;
  }
  if (known < 0.5f) return std::nullopt;
  return std::exp(log_sum / known);
}

bool HasTrainingShape(const Camera& query, std::span<const Camera> camera_of_pair,
                      std::span<const Neighbour> neighbours) {
  return std::ranges::any_of(neighbours, [&](const Neighbour& neighbour) {
    return camera_of_pair[PairOf(neighbour.entry)].HasShapeOf(query);
  });
}

bool IsBlank(const cv::Mat1b& grey) {
  double darkest = 0;
  double brightest = 0;
  cv::minMaxIdx(grey, &darkest, &brightest);
  return brightest - darkest <= 8;
}

bool IsKnownPlace(const Prior& prior) {
  return prior.views > 0 && Flat(prior.trust).mean() >= kKnownShare;
}

Verdict JudgeScale(const Prior& prior, const DomainShift& shift, bool calibrated,
                   bool same_camera) {
  const bool registered = prior.views > 0;
  if (IsKnownPlace(prior)) return Verdict::kKnownPlace;
  if (shift.novelty > 1) return Verdict::kUnfamiliarScene;
  if (!registered && !calibrated && shift.training_scenes < kMinScenes)
    return Verdict::kTooFewScenes;
  if (shift.zoom) {
    return std::max(*shift.zoom, 1 / *shift.zoom) <= kMaxZoom ? Verdict::kLensCorrected
                                                              : Verdict::kDistantLens;
  }
  if (same_camera) return Verdict::kSameCamera;
  return registered ? Verdict::kKnownPlace : Verdict::kUnknownLens;
}

}  // namespace fathom
