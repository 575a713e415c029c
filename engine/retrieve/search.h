// Finding the entries most like a query without comparing it with them all.
#pragma once

#include <vector>

#include "engine/retrieve/index.h"

namespace fathom {

struct Candidate {
  int entry;
  float similarity;  // Under the index's weights.
  float handicap;
  Correlations correlations;
};

struct SearchOptions {
  Holdout holdout;
  bool exhaustive = false;
};

struct SearchResult {
  std::vector<Candidate> candidates;  // The best of those compared, most similar first.
  int comparisons = 0;                // Centroids included.
};

// Reads the nearest clusters, then follows the links of the best entries so far into other
// clusters. The number of comparisons grows with the square root of the index's size.
SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options = {});

}  // namespace fathom
