// Finds the entries most similar to a query without comparing the query with every entry.
#pragma once

#include <optional>
#include <vector>

#include "engine/stages/retrieve/index.h"

namespace fathom {

struct Candidate {
  int entry;
  float similarity;  // The correlation, weighted by the search's descriptor weights.
  float hubness;
  Correlations correlations;
};

// This is the smallest default budget of a search, and the budget of training's per-pair searches.
inline constexpr int kMinSearchBudget = 360;

struct SearchOptions {
  Holdout holdout;
  bool exhaustive = false;
  int nearest_clusters = 0;  // If positive, searches this many whole clusters, as the paper does.
  std::optional<DescriptorWeights> weights;  // Overrides the index's weights.
  int budget = 0;                            // If positive, the number of entries to compare.
};

struct SearchResult {
  std::vector<Candidate> candidates;  // The best entries compared, most similar first.
  int comparisons = 0;                // The count includes comparisons with centroids.
};

// Scans the clusters' sketches, nearest cluster first, until they yield few promising entries, and
// then compares the most promising entries exactly. By default their number grows with the square
// root of the index's size.
SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options = {});

// Returns the candidates re-ranked under other weights, which saves a second search.
std::vector<Candidate> Reweigh(std::vector<Candidate> candidates, const DescriptorWeights& weights);

}  // namespace fathom
