// Finding the entries most like a query without comparing it with them all.
#pragma once

#include <optional>
#include <vector>

#include "engine/retrieve/index.h"

namespace fathom {

struct Candidate {
  int entry;
  float similarity;  // Under the search's weights.
  float handicap;
  Correlations correlations;
};

struct SearchOptions {
  Holdout holdout;
  bool exhaustive = false;
  int nearest_clusters = 0;  // If set, the paper's search: that many clusters, and no links.
  std::optional<DescriptorWeights> weights;  // In place of the index's.
  int budget = 0;                            // Of comparisons, in place of the usual.
};

struct SearchResult {
  std::vector<Candidate> candidates;  // The best of those compared, most similar first.
  int comparisons = 0;                // Centroids included.
};

// Reads the nearest clusters, then follows the links of the best entries so far into other
// clusters. The number of comparisons grows with the square root of the index's size.
SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options = {});

}  // namespace fathom
