#include "engine/stream/steady.h"

#include <algorithm>
#include <cmath>

#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"

namespace fathom {
namespace {

// These rates are the weight of a new frame in the moving average where nothing moves.
constexpr float kDepthRate = 0.15f;
constexpr float kRangeRate = 0.08f;
// The flow gives a surface's motion in the image, but not in depth. At these speeds, in flow pixels
// per frame, the previous depth gets no weight. The limit is low for a registered frame, whose own
// depth comes from measurements.
constexpr float kTooFast = 12;
constexpr float kTooFastIfRegistered = 0.25f;
constexpr float kOtherSurface = 0.15f;  // A log-depth step of this size suggests another surface.

}  // namespace

cv::Mat1f SteadyDepth(const cv::Mat1f& fresh, const cv::Mat1f& before, const Change& change,
                      bool registered, int64_t frames) {
  const float least = std::max(kDepthRate, 1.0f / frames) +
                      (registered ? change.camera_speed / kTooFastIfRegistered : 0);
  if (least >= 1) return fresh;
  cv::Mat1f rate(kFlowGrid.size());
  Flat(rate) = least + Flat(change.unmatched) + Flat(change.speed) / kTooFast;
  cv::Mat1f steady = change.flow.Warp(ResamplePlane(before, fresh.size()));
  const cv::Mat1f fine_rate = ResizePlane(rate, fresh.size());
  const cv::Mat1f activity = ResizePlane(change.activity, fresh.size());
  const auto step = Flat(fresh) - Flat(steady);
  const auto other_surface = (step.abs() * (1 / kOtherSurface) - 0.5f).max(0.0f);
  Flat(steady) += step * (Flat(fine_rate) + Flat(activity) * other_surface).min(1.0f);
  return steady;
}

ViewRange SteadyRange(ViewRange fresh, ViewRange before, int64_t frames) {
  const auto follow = [&](float from, float to, bool widens) {
    // Depth outside the range is clipped, so the range widens quickly after a real change.
    const float urgency = widens ? 2 * std::abs(std::log(to / from)) : 0;
    return from *
           std::pow(to / from, std::min(std::max(kRangeRate, 1.0f / frames) + urgency, 1.0f));
  };
  return {follow(before.near_m, fresh.near_m, fresh.near_m < before.near_m),
          follow(before.far_m, fresh.far_m, fresh.far_m > before.far_m)};
}

}  // namespace fathom
