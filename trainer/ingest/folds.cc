#include "trainer/ingest/folds.h"

#include <algorithm>
#include <map>

#include "trainer/ingest/training_set.h"

namespace fathom {

std::vector<int> Folds::Without(int fold) const {
  std::vector<int> pairs;
  for (int pair = 0; pair < of_pair.size(); ++pair) {
    if (of_pair[pair] != fold) pairs.push_back(pair);
  }
  return pairs;
}

std::vector<int> Folds::Sample(int max_count) const {
  std::vector<int> pairs = EvenSample(of_pair.size(), max_count);
  for (int fold = 0; fold < count; ++fold) {
    if (std::ranges::none_of(pairs, [&](int pair) { return of_pair[pair] == fold; })) {
      pairs.push_back(std::ranges::find(of_pair, fold) - of_pair.begin());
    }
  }
  return pairs;
}

Folds SplitIntoFolds(std::span<const int32_t> scene_of_pair) {
  constexpr int kMaxFolds = 4;
  const int pairs = scene_of_pair.size();
  std::map<int, std::vector<int>> by_scene;
  for (int pair = 0; pair < pairs; ++pair) by_scene[scene_of_pair[pair]].push_back(pair);
  const int scenes = by_scene.size();
  // Holding out a scene with most of the pairs would leave too little training data.
  const bool dominated = std::ranges::any_of(
      by_scene, [&](const auto& scene) { return scene.second.size() > 0.8 * pairs; });
  Folds folds{std::min(kMaxFolds, dominated ? pairs : scenes), std::vector<int>(pairs)};
  if (dominated) {
    for (int pair = 0; pair < pairs; ++pair)
      folds.of_pair[pair] = int64_t{pair} * folds.count / pairs;
    return folds;
  }
  std::vector<std::vector<int>> largest_first;
  largest_first.reserve(scenes);
  for (auto& [scene, members] : by_scene) largest_first.push_back(std::move(members));
  std::ranges::stable_sort(largest_first, std::greater(), &std::vector<int>::size);
  std::vector<int> sizes(folds.count);
  for (const std::vector<int>& members : largest_first) {
    const int smallest = std::ranges::min_element(sizes) - sizes.begin();
    sizes[smallest] += members.size();
    for (const int pair : members) folds.of_pair[pair] = smallest;
  }
  return folds;
}

}  // namespace fathom
