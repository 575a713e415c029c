// Finding the entries most like a query without comparing it with them all.
#pragma once

#include <optional>
#include <vector>

#include "engine/stages/retrieve/index.h"

namespace fathom {

struct Candidate {
  int entry;
  float similarity;  // Under the search's weights.
  float hubness;
  Correlations correlations;
};

// The least budget of a search, and that of those which training makes for every pair.
inline constexpr int kFewComparisons = 360;

struct SearchOptions {
  Holdout holdout;
  bool exhaustive = false;
  int nearest_clusters = 0;  // If set, the paper's search: all of that many clusters.
  std::optional<DescriptorWeights> weights;  // In place of the index's.
  int budget = 0;                            // How many entries to compare, in place of the usual.
};

struct SearchResult {
  std::vector<Candidate> candidates;  // The best of those compared, most similar first.
  int comparisons = 0;                // Centroids included.
};

// Reads the clusters' sketches, from the nearest on, until they yield little, and compares the
// entries that they favour. The number of those grows with the square root of the index's size.
SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options = {});

// Returns the candidates as other weights rank them, which spares a second search.
std::vector<Candidate> Reweigh(std::vector<Candidate> candidates, const DescriptorWeights& weights);

}  // namespace fathom
