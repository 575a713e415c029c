#include "engine/stages/retrieve/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

namespace fathom {
namespace {

// This many candidates are enough to include the top k under any descriptor weights.
constexpr size_t kCandidatesKept = 400;
// The scan stops when about the last 64 blocks have averaged fewer promising entries than this.
constexpr float kMinYield = 0.3f;
constexpr float kYieldMemory = 64;

using Scored = std::pair<float, int>;

// Keeps the best `count` in no particular order. Returns the lowest score kept, or the lowest float
// if nothing was dropped.
float KeepBest(std::vector<Scored>& scored, size_t count) {
  if (scored.size() <= count) return std::numeric_limits<float>::lowest();
  std::ranges::nth_element(scored, scored.begin() + count - 1, std::greater());
  scored.resize(count);
  return scored.back().first;
}

constexpr auto kIsCloser = [](const Candidate& a, const Candidate& b) {
  return std::pair(b.similarity, a.entry) < std::pair(a.similarity, b.entry);
};

class Searcher {
 public:
  Searcher(const Index& index, const Signature& query, const SearchOptions& options)
      : index_(index),
        query_(query),
        holdout_(options.holdout),
        weights_(options.weights.value_or(index.weights)) {}

  std::vector<int> AllEntries() const {
    std::vector<int> entries(index_.entries.size());
    std::iota(entries.begin(), entries.end(), 0);
    return entries;
  }

  std::vector<int> EntriesOfNearestClusters(int count) {
    std::vector<int> entries;
    for (const Scored& cluster : RankClusters() | std::views::take(count))
      std::ranges::copy(index_.MembersOf(cluster.second), std::back_inserter(entries));
    return entries;
  }

  std::vector<int> LikeliestEntries(size_t count) {
    const SketchScorer reader(query_, weights_, index_.component_sizes);
    std::vector<Scored> likely;
    float least = std::numeric_limits<float>::lowest();
    float yield = 8;
    const std::vector<int> blocks = BlocksByNearness();
    for (size_t i = 0; i < blocks.size() && yield >= kMinYield; ++i) {
      const SketchScorer::Estimates estimates =
          reader.Read(index_.sketches[blocks[i]], least,
                      index_.sketches[blocks[std::min(i + 2, blocks.size() - 1)]]);
      // Until enough entries are found, every entry counts towards the yield, so the scan continues
      // past a large held-out scene.
      yield += (std::popcount(estimates.above) - yield) / kYieldMemory;
      const auto members = std::span(index_.members).subspan(blocks[i] * SketchBlock::kSize);
      for (uint64_t slots = estimates.above; slots != 0; slots &= slots - 1) {
        const size_t slot = std::countr_zero(slots);
        if (slot < members.size() && !holdout_.Hides(index_, members[slot]))
          likely.emplace_back(estimates.similarities[slot], members[slot]);
      }
      if (likely.size() > 2 * count) least = KeepBest(likely, count);
    }
    KeepBest(likely, count);
    std::vector<int> entries(likely.size());
    std::ranges::transform(likely, entries.begin(), &Scored::second);
    return entries;
  }

  SearchResult Compare(std::span<const int> entries) {
    SearchResult result;
    std::vector<Candidate>& candidates = result.candidates;
    candidates.reserve(entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      Prefetch(entries[std::min(i + 8, entries.size() - 1)]);
      if (holdout_.Hides(index_, entries[i])) continue;
      const Entry& other = index_.entries[entries[i]];
      const Correlations correlations = Correlate(query_, other.signature, descriptors_);
      candidates.push_back(
          {entries[i], Weigh(correlations, weights_), other.hubness, correlations});
    }
    result.comparisons = centroids_compared_ + candidates.size();
    if (candidates.size() > kCandidatesKept) {
      std::ranges::nth_element(candidates, candidates.begin() + kCandidatesKept, kIsCloser);
      candidates.resize(kCandidatesKept);
    }
    std::ranges::sort(candidates, kIsCloser);
    return result;
  }

 private:
  // Returns the clusters, nearest first.
  std::vector<Scored> RankClusters() {
    std::vector<Scored> clusters(index_.centroids.size());
    for (int cluster = 0; cluster < clusters.size(); ++cluster)
      clusters[cluster] = {
          Weigh(Correlate(query_, index_.centroids[cluster], descriptors_), weights_), cluster};
    centroids_compared_ = clusters.size();
    std::ranges::sort(clusters, std::greater());
    return clusters;
  }

  std::vector<int> BlocksByNearness() {
    std::vector<int> blocks;
    std::vector<bool> taken(index_.sketches.size());
    for (const auto& [similarity, cluster] : RankClusters()) {
      for (int block = index_.cluster_starts[cluster] / SketchBlock::kSize;
           block * SketchBlock::kSize < index_.cluster_starts[cluster + 1]; ++block) {
        if (!taken[block]) blocks.push_back(block);
        taken[block] = true;
      }
    }
    return blocks;
  }

  // A large index is not in the cache, and fetching an entry takes longer than comparing it.
  void Prefetch(int entry) const {
    const Entry& other = index_.entries[entry];
    for (int i = 0; i < descriptors_; ++i) {
      for (const int line : {0, 64, kComponents - 1})
        __builtin_prefetch(&other.signature.components[i][line]);
    }
    __builtin_prefetch(&other.signature.unit);
    __builtin_prefetch(&other.hubness);
  }

  const Index& index_;
  const Signature& query_;
  const Holdout& holdout_;
  const DescriptorWeights weights_;
  const int descriptors_ = weights_[kBackboneDescriptor] > 0 ? kDescriptorCount : kOwnDescriptors;
  int centroids_compared_ = 0;
};

}  // namespace

SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options) {
  Searcher searcher(index, query, options);
  const int usual = std::max<int>(kMinSearchBudget, 6 * std::sqrt(index.entries.size()));
  const int budget = options.budget > 0 ? options.budget : usual;
  if (options.nearest_clusters > 0)
    return searcher.Compare(searcher.EntriesOfNearestClusters(options.nearest_clusters));
  if (options.exhaustive || index.entries.size() <= budget)
    return searcher.Compare(searcher.AllEntries());
  return searcher.Compare(searcher.LikeliestEntries(budget));
}

std::vector<Candidate> Reweigh(std::vector<Candidate> candidates,
                               const DescriptorWeights& weights) {
  for (Candidate& candidate : candidates)
    candidate.similarity = Weigh(candidate.correlations, weights);
  std::ranges::sort(candidates, kIsCloser);
  return candidates;
}

}  // namespace fathom
