#include "trainer/training_set.h"

#include <algorithm>
#include <limits>

#include "engine/base/statistics.h"

namespace fathom {

std::vector<int> TrainingSet::PairsOf(int dataset) const {
  std::vector<int> members;
  for (int pair = 0; pair < pairs.size(); ++pair) {
    if (pairs[pair].dataset == dataset) members.push_back(pair);
  }
  return members;
}

DepthRange TrainingSet::RangeOf(int dataset) const {
  DepthRange whole{.min_m = std::numeric_limits<float>::max()};
  std::vector<float> medians;
  for (const int pair : PairsOf(dataset)) {
    whole.min_m = std::min(whole.min_m, pairs[pair].range.min_m);
    whole.max_m = std::max(whole.max_m, pairs[pair].range.max_m);
    medians.push_back(pairs[pair].range.median_m);
  }
  whole.median_m = Quantile(medians, 0.5);
  return whole;
}

DepthRange MeasureRange(const cv::Mat1f& depth_m) {
  std::vector<float> measured;
  std::copy_if(depth_m[0], depth_m[0] + depth_m.total(), std::back_inserter(measured),
               [](float depth) { return depth > 0; });
  const auto [nearest, farthest] = std::ranges::minmax(measured);
  return {nearest, Quantile(std::move(measured), 0.5), farthest};
}

std::vector<int> EvenSample(int count, int most) {
  std::vector<int> sample(std::min(count, most));
  for (int i = 0; i < sample.size(); ++i) sample[i] = int64_t{i} * count / sample.size();
  return sample;
}

}  // namespace fathom
