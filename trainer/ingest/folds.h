#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fathom {

// The pairs, divided for cross-validating what is too slow to fit once for every scene.
struct Folds {
  int count;
  std::vector<int> of_pair;

  std::vector<int> Without(int fold) const;
  // About `max_count` pairs, with some from every part.
  std::vector<int> Sample(int max_count) const;
};

// Parts of about equal size that keep each scene whole. Where one scene is nearly everything, they
// are runs of frames instead.
Folds SplitIntoFolds(std::span<const int32_t> scene_of_pair);

}  // namespace fathom
