#include "trainer/validate/mean_depth.h"

#include <cmath>

namespace fathom {
namespace {

cv::Mat2d Totals(const CoarseDepth& depth) {
  const cv::Mat1f log_depth = Unpack(depth);
  cv::Mat2d totals(log_depth.size());
  std::transform(log_depth.begin(), log_depth.end(), totals.begin(), [](float value) {
    return std::isnan(value) ? cv::Vec2d() : cv::Vec2d(std::exp(value), 1);
  });
  return totals;
}

}  // namespace

MeanDepth::MeanDepth(const ModelParameters& model, const std::vector<int>& pairs)
    : model_(model), total_(cv::Mat2d::zeros(kCoarseGrid.size())) {
  for (const int pair : pairs) {
    const cv::Mat2d totals = Totals(model.coarse_depths[pair]);
    total_ += totals;
    const auto [scene, first] = scene_totals_.try_emplace(model.index.scene_of_pair[pair], totals);
    if (!first) scene->second += totals;
  }
}

cv::Mat1f MeanDepth::Without(const Holdout& holdout) const {
  cv::Mat2d rest = total_.clone();
  if (holdout.scene >= 0) {
    rest -= scene_totals_.at(holdout.scene);
  } else if (holdout.pair >= 0) {
    rest -= Totals(model_.coarse_depths[holdout.pair]);
  }
  const cv::Scalar overall = cv::sum(rest);
  cv::Mat1f mean(rest.size());
  std::transform(rest.begin(), rest.end(), mean.begin(), [&](const cv::Vec2d& cell) {
    return cell[1] > 0 ? cell[0] / cell[1] : overall[0] / overall[1];
  });
  return mean;
}

}  // namespace fathom
