#include "engine/stages/changes/revise.h"

#include <opencv2/imgproc.hpp>

#include "engine/base/statistics.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/align/align.h"

namespace fathom {
namespace {

// A prediction that differs from the recording by this much log depth has captured the change.
constexpr float kSeenStep = 0.2f;
// An added object with no visible support is placed this far, in log depth, before what it hides.
constexpr float kUnseenStep = 0.25f;
// An object stands on the nearest surface that it hides. A low quantile tolerates mask errors.
constexpr double kContactQuantile = 0.05;

cv::Mat1b Dilated(const cv::Mat1b& mask, int cells) {
  cv::Mat1b grown;
  cv::dilate(mask, grown, {}, {-1, -1}, cells);
  return grown;
}

float QuantileIn(const cv::Mat1f& plane, const cv::Mat1b& mask, double share) {
  std::vector<float> values;
  for (int cell = 0; cell < kChangeGrid.cells(); ++cell) {
    if (mask[0][cell] != 0) values.push_back(plane[0][cell]);
  }
  return Quantile(values, share);
}

void ForEachRegion(const cv::Mat1b& mask, const auto& visit) {
  cv::Mat1i regions;
  const int count = cv::connectedComponents(mask, regions);
  for (int region = 1; region < count; ++region) visit(cv::Mat1b(regions == region));
}

// Returns the log depth of an upright object that fills `region`.
float StandingDepth(const cv::Mat1b& region, const cv::Mat1f& recorded) {
  const bool foot_unseen = cv::hasNonZero(region.row(region.rows - 1));
  return std::min(QuantileIn(recorded, region, kContactQuantile) - (foot_unseen ? kUnseenStep : 0),
                  QuantileIn(recorded, region, 0.5) - kUnseenStep);
}

cv::Mat1f DepthOfAdded(const cv::Mat1b& region, const cv::Mat1f& recorded,
                       const cv::Mat1f& aligned) {
  const float standing = StandingDepth(region, recorded);
  if (QuantileIn(aligned - recorded, region, 0.5) > -kSeenStep)
    return {kChangeGrid.size(), standing};
  // A network more often underestimates than overestimates how far an unfamiliar object stands out.
  const float shortfall = std::max(QuantileIn(aligned, region, 0.5) - standing, 0.0f);
  return cv::min(cv::Mat(aligned - shortfall / 2), recorded);
}

cv::Mat1f DepthOfUncovered(const cv::Mat1b& region, const cv::Mat1f& recorded,
                           const cv::Mat1f& aligned) {
  if (std::abs(QuantileIn(aligned - recorded, region, 0.5)) >= kSeenStep) return aligned;
  // Surroundings that were in front of the removed object say nothing about its background.
  cv::Mat1f surroundings = recorded.clone();
  const cv::Mat1b unknown = Dilated(region, 1) | (recorded < QuantileIn(recorded, region, 0.25));
  if (cv::countNonZero(unknown) == kChangeGrid.cells()) return recorded;
  surroundings.setTo(kHole, unknown);
  return cv::max(FillHoles(surroundings), recorded);
}

cv::Mat1f AlignToUnchanged(const cv::Mat1f& shape, const Prior& prior, const cv::Mat1b& changed) {
  Evidence unchanged{ResamplePlane(prior.log_depth, kChangeGrid.size()),
                     ResamplePlane(prior.trust, kChangeGrid.size())};
  unchanged.weight.setTo(0, Dilated(changed, 2));
  return Align(ResamplePlane(shape, kChangeGrid.size()), unchanged).log_depth;
}

}  // namespace

void ReviseChanged(const SceneChanges& changes, const cv::Mat1f& recorded, const cv::Mat1f& shape,
                   Prior& prior) {
  if (changes.empty()) return;
  const cv::Mat1b changed = changes.added | changes.removed;
  const cv::Mat1f aligned = shape.empty() ? recorded : AlignToUnchanged(shape, prior, changed);

  // Each region is dilated by one cell, so that upsampling mixes in no recorded depth.
  cv::Mat1f revised = aligned.clone();
  ForEachRegion(changes.removed, [&](const cv::Mat1b& region) {
    DepthOfUncovered(region, recorded, aligned).copyTo(revised, Dilated(region, 1));
  });
  ForEachRegion(changes.added, [&](const cv::Mat1b& region) {
    DepthOfAdded(region, recorded, aligned).copyTo(revised, Dilated(region, 1));
  });

  cv::Mat1f share;
  changed.convertTo(share, CV_32F, 1.0 / 255);
  prior.changed = ResizePlane(share, kViewGrid.size());
  const cv::Mat1b replaced = prior.changed > 0.5;
  ResizePlane(revised, kViewGrid.size()).copyTo(prior.log_depth, replaced);
  prior.trust.setTo(0, replaced);
}

}  // namespace fathom
