#include "engine/stream/steady.h"

#include <algorithm>
#include <cmath>

#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"

namespace fathom {
namespace {

// The share that a new frame takes where nothing moves.
constexpr float kDepthRate = 0.15f;
constexpr float kRangeRate = 0.08f;
// The flow says where a surface went, but not how much nearer it came. At these speeds, in pixels
// of the flow for each frame, the past is worth nothing: soon so beside a measured depth.
constexpr float kTooFast = 12;
constexpr float kTooFastIfRegistered = 0.5f;
constexpr float kOtherSurface = 0.15f;  // In log depth.

}  // namespace

cv::Mat1f SteadyDepth(const cv::Mat1f& fresh, const cv::Mat1f& before, const Change& change,
                      const cv::Mat1f& trust, int64_t frames) {
  const Eigen::ArrayXf speed = (Flat(change.flow.x).square() + Flat(change.flow.y).square()).sqrt();
  cv::Mat1f rate(kFlowGrid.size());
  Flat(rate) = std::max(kDepthRate, 1.0f / frames) + Flat(change.unmatched) + speed / kTooFast;
  if (!trust.empty()) {
    Flat(rate) += speed * Flat(ResamplePlane(trust, rate.size())) / kTooFastIfRegistered;
  }
  cv::Mat1f steady = change.flow.Carry(before);
  const cv::Mat1f fine_rate = ResizePlane(rate, fresh.size());
  const cv::Mat1f activity = ResizePlane(change.activity, fresh.size());
  const auto step = Flat(fresh) - Flat(steady);
  const auto other_surface = (step.abs() * (1 / kOtherSurface) - 0.5f).max(0.0f);
  Flat(steady) += step * (Flat(fine_rate) + Flat(activity) * other_surface).min(1.0f);
  return steady;
}

ViewRange SteadyRange(ViewRange fresh, ViewRange before, int64_t frames) {
  const float rate = std::max(kRangeRate, 1.0f / frames);
  return {before.near_m * std::pow(fresh.near_m / before.near_m, rate),
          before.far_m * std::pow(fresh.far_m / before.far_m, rate)};
}

}  // namespace fathom
