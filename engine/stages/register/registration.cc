#include "engine/stages/register/registration.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

constexpr int kMaxFits = 11;
constexpr int kMaxViews = 8;
constexpr int kPatience = 8;
constexpr float kMinCorrelation = 0.45f;

constexpr float kMinCoverage = 0.1f;

std::vector<Correspondence> Correspond(const Features& query, const StoredView& stored) {
  std::vector<Correspondence> correspondences;
  for (const Match& match : MatchFeatures(query, FeaturesOf(stored))) {
    correspondences.push_back({stored.keypoints[match.reference],
                               stored.keypoint_depths_m[match.reference],
                               query.keypoints[match.query]});
  }
  return correspondences;
}

// Where only one lens is known, the other is taken to be the same.
Motion ExpectedOptics(const Camera& query, const Camera& stored) {
  Motion lenses;
  if (query.known()) lenses.focal_length = query.focal_length;
  if (stored.known()) lenses.focal_length = stored.focal_length;
  if (query.known()) lenses.zoom = query.focal_length / lenses.focal_length;
  return lenses;
}

}  // namespace

std::vector<RegisteredView> Register(const View& query, const Records<StoredView>& view_of_pair,
                                     std::span<const int> pairs) {
  std::vector<RegisteredView> fitted;
  int failures = 0;
  for (const int pair : pairs) {
    const auto stored = view_of_pair.At(pair);
    const std::optional<MotionFit> fit = FitMotion(Correspond(query.features, *stored),
                                                   ExpectedOptics(query.camera, stored->camera));
    if (fit) fitted.push_back({pair, *fit});
    // Views of a place rank together, so a long run of failures ends the search.
    failures = fit ? 0 : failures + 1;
    if (failures == kPatience || fitted.size() == kMaxFits) break;
  }
  if (fitted.empty()) return {};
  std::ranges::stable_sort(fitted, std::greater(),
                           [](const RegisteredView& v) { return v.fit.inliers; });

  const cv::Mat1f query_texture = Texture(query.grey);
  std::vector<RegisteredView> confirmed;
  for (RegisteredView& view : fitted | std::views::take(kMaxViews)) {
    const auto stored = view_of_pair.At(view.pair);
    view.warp = WarpView(*stored, view.fit.motion, query.camera);
    view.agreement = Compare(query_texture, Texture(GreyOf(*stored)), view.warp);
    if (view.agreement.correlation >= kMinCorrelation && view.agreement.coverage >= kMinCoverage) {
      confirmed.push_back(std::move(view));
    }
  }
  return confirmed;
}

Prior Combine(std::span<const RegisteredView> views, const cv::Mat1f& fused) {
  if (views.empty()) return {.log_depth = fused};
  // Holes are filled by interpolating the difference from the fused depth, which fades out over
  // about 16 pixels. A small hole thus takes the depth around it, and a large hole blends into the
  // fused depth without a step.
  constexpr float kFusionWeight = 1e-3f;
  constexpr float kFullWeight = 0.005f;
  Prior prior{.log_depth = ResizePlane(fused, kViewGrid.size()),
              .views = static_cast<int>(views.size())};
  for (const RegisteredView& view : views) {
    prior.correlation = std::max(prior.correlation, view.agreement.correlation);
    prior.inliers = std::max(prior.inliers, view.fit.inliers);
  }
  const cv::Mat1f weights(kViewGrid.size(), 0);
  const cv::Mat1f weighted(kViewGrid.size(), 0);
  const cv::Mat1f squares(kViewGrid.size(), 0);
  for (const RegisteredView& view : views) {
    const float quality =
        std::pow(view.agreement.correlation / prior.correlation, 16) / kFullWeight;
    const auto agreement = Flat(view.agreement.local);
    const Eigen::ArrayXf weight = quality * agreement.square();
    const Eigen::ArrayXf difference =
        (agreement > 0).select(Flat(view.warp.log_depth) - Flat(prior.log_depth), 0);
    Flat(weights) += weight;
    Flat(weighted) += weight * difference;
    Flat(squares) += weight * difference.square();
  }
  const cv::Mat1f all_weights = weights + kFusionWeight;
  prior.log_depth += FillHoles(weighted, all_weights);
  prior.trust = Blur(cv::min(weights, 1), 1);
  prior.support = weights * kFullWeight;
  prior.disagreement.create(kViewGrid.size());
  Flat(prior.disagreement) =
      (Flat(squares) / Flat(all_weights) - (Flat(weighted) / Flat(all_weights)).square())
          .max(0.0f)
          .sqrt();
  return prior;
}

}  // namespace fathom
