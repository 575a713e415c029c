#include "engine/stream/change.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/statistics.h"
#include "engine/simd/filter.h"
#include "engine/simd/matrix.h"

namespace fathom {
namespace {

// Returns each pixel's largest absolute difference over the channels. Each channel's mean
// difference is removed, to ignore a change of exposure.
cv::Mat1f Difference(const std::array<cv::Mat1f, 3>& a, const std::array<cv::Mat1f, 3>& b) {
  cv::Mat1f largest = cv::Mat1f::zeros(a[0].size());
  for (int c = 0; c < 3; ++c) {
    const Eigen::ArrayXf difference = Flat(a[c]) - Flat(b[c]);
    Flat(largest) = Flat(largest).max((difference - difference.mean()).abs());
  }
  return largest;
}

float Median(const cv::Mat1f& plane) {
  std::vector<float> sample;
  for (int i = 0; i < plane.total(); i += 37) sample.push_back(plane(i));
  return Quantile(std::move(sample), 0.5);
}

cv::Mat1f Exceeds(const cv::Mat1f& difference, float noise) {
  cv::Mat1f surely(difference.size());
  Flat(surely) = (Flat(difference) / noise - 1).max(0.0f).min(1.0f);
  return surely;
}

// Dilates the confident regions of a soft mask by about `reach` pixels.
cv::Mat1f Spread(const cv::Mat1f& surely, float reach) {
  cv::Mat1f spread = Blur(surely, reach);
  Flat(spread) = (2 * reach * Flat(spread)).min(1.0f);
  return spread;
}

float NewDetail(const cv::Mat1f& now, const cv::Mat1f& carried) {
  // This floor, in squared grey levels, keeps the noise on a blank wall from counting as new
  // detail.
  constexpr float kFaintDetail = 4;

  const cv::Mat1f a = now - Blur(now, 2);
  const cv::Mat1f b = carried - Blur(carried, 2);
  return (Flat(a) - Flat(b)).square().mean() /
         (Flat(a).square().mean() + Flat(b).square().mean() + kFaintDetail);
}

}  // namespace

Change MeasureChange(const FlowFrame& now, const FlowFrame& before) {
  const Flow flow = ComputeFlow(now, before);
  std::array<cv::Mat1f, 3> carried;
  for (int c = 0; c < 3; ++c) carried[c] = flow.Warp(before.colour[c]);
  const cv::Mat1f unexplained = Difference(now.colour, carried);
  // The sensor noise is estimated in grey levels.
  const float noise = std::min(2 + 2.5f * Median(unexplained), 10.0f);
  cv::Mat1f speed;
  cv::magnitude(flow.x, flow.y, speed);
  const cv::Mat1f unmatched = Spread(Exceeds(unexplained, 1.5f * noise), 1);
  const float new_detail = NewDetail(now.grey[0], (carried[0] + carried[1] + carried[2]) / 3);
  return {.flow = flow,
          .unmatched = unmatched,
          .activity = Spread(Exceeds(Difference(now.colour, before.colour), noise), 5),
          .speed = speed,
          .camera_speed = Median(speed),
          .novelty = std::max(new_detail, Flat(unmatched).mean())};
}

bool CutDetector::IsCut(float novelty) {
  constexpr float kCutThreshold = 0.55f;
  constexpr float kSuddenRise = 0.35f;
  return novelty > std::min(kCutThreshold, std::exchange(last_, novelty) + kSuddenRise);
}

}  // namespace fathom
