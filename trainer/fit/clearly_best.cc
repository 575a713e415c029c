#include "trainer/fit/clearly_best.h"

#include <cmath>
#include <map>

namespace fathom {

int ClearlyBest(const Matrix& errors, std::span<const int> pairs,
                std::span<const int32_t> scene_of_pair) {
  constexpr int kMinGroups = 6;
  constexpr double kStandardErrors = 2.5;
  constexpr double kMinGain = 0.01;
  if (pairs.size() < kMinGroups) return 0;
  int best = 0;
  errors.colwise().sum().minCoeff(&best);
  const Eigen::ArrayXf gains = errors.col(0) - errors.col(best);
  const Eigen::ArrayXf deviations = gains - gains.mean();

  // The pairs of one scene err together, so each scene counts once, where there are enough of them.
  std::map<int, double> by_scene;
  for (int i = 0; i < pairs.size(); ++i) by_scene[scene_of_pair[pairs[i]]] += deviations[i];
  double groups = pairs.size();
  double squares = deviations.square().sum();
  if (by_scene.size() >= kMinGroups) {
    groups = by_scene.size();
    squares = 0;
    for (const auto& [scene, deviation] : by_scene) squares += deviation * deviation;
  }
  const double chance = kStandardErrors * std::sqrt(squares * groups / (groups - 1));
  return gains.sum() > std::max(chance, kMinGain * errors.col(0).sum()) ? best : 0;
}

}  // namespace fathom
