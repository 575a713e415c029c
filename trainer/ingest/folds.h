#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fathom {

// Divides the pairs into folds, to cross-validate models that are too slow to refit for each scene.
struct Folds {
  int count;
  std::vector<int> of_pair;

  std::vector<int> Without(int fold) const;
  // Returns about `max_count` pairs, including some from every fold.
  std::vector<int> Sample(int max_count) const;
};

// Returns folds of about equal size that keep each scene whole. If one scene has nearly all the
// pairs, the folds are runs of consecutive frames instead.
Folds SplitIntoFolds(std::span<const int32_t> scene_of_pair);

}  // namespace fathom
