#pragma once

#include <algorithm>
#include <vector>

namespace fathom {

// Returns the quantile at `share` (0 to 1), interpolated linearly between ranks. `values` must not
// be empty.
template <class T>
T Quantile(std::vector<T> values, double share) {
  const double rank = share * (values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  const T above = *std::min_element(below + 1, values.end());
  return *below + (above - *below) * (rank - (below - values.begin()));
}

}  // namespace fathom
