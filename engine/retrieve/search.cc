#include "engine/retrieve/search.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace fathom {
namespace {

// Enough that the top k under any descriptor weights are among them.
constexpr size_t kCandidatesKept = 400;

int ComparisonBudget(const Index& index) {
  const double entries = index.entries.size();
  return std::max(400.0, std::min(0.18 * entries, 30 * std::sqrt(entries)));
}

using BestFirst = std::priority_queue<std::pair<float, int>>;

class Walk {
 public:
  Walk(const Index& index, const Signature& query, const SearchOptions& options)
      : index_(index),
        query_(query),
        holdout_(options.holdout),
        weights_(options.weights.value_or(index.weights)),
        seen_(index.entries.size()) {}

  void Compare(int entry) {
    if (seen_[entry] || holdout_.Hides(index_, entry)) return;
    seen_[entry] = true;
    const Entry& other = index_.entries[entry];
    const Correlations correlations = Correlate(query_, other.signature);
    const float similarity = Weigh(correlations, weights_);
    result_.candidates.push_back({entry, similarity, other.handicap, correlations});
    unexpanded_.emplace(similarity - other.handicap, entry);
    ++result_.comparisons;
  }

  void CompareClusters(int count) {
    for (BestFirst clusters = RankClusters(); count > 0 && !clusters.empty(); --count)
      CompareCluster(Pop(clusters));
  }

  void CompareWithin(int budget) {
    BestFirst clusters = RankClusters();
    while (result_.comparisons < budget && !clusters.empty()) {
      if (result_.candidates.size() < budget / 8 || unexpanded_.empty()) {
        CompareCluster(Pop(clusters));
      } else {
        const Entry& best = index_.entries[Pop(unexpanded_)];
        CompareAll(std::span(best.links).first(best.link_count));
      }
    }
  }

  SearchResult Finish() && {
    std::vector<Candidate>& candidates = result_.candidates;
    const auto before = [](const Candidate& a, const Candidate& b) {
      return std::pair(b.similarity, a.entry) < std::pair(a.similarity, b.entry);
    };
    if (candidates.size() > kCandidatesKept) {
      std::ranges::nth_element(candidates, candidates.begin() + kCandidatesKept, before);
      candidates.resize(kCandidatesKept);
    }
    std::ranges::sort(candidates, before);
    return std::move(result_);
  }

 private:
  BestFirst RankClusters() {
    BestFirst clusters;
    for (int cluster = 0; cluster < index_.centroids.size(); ++cluster) {
      clusters.emplace(Weigh(Correlate(query_, index_.centroids[cluster]), weights_), cluster);
    }
    result_.comparisons += clusters.size();
    return clusters;
  }

  void CompareCluster(int cluster) { CompareAll(index_.MembersOf(cluster)); }

  // A large index is not in the cache, and reading an entry takes far longer than comparing it.
  void CompareAll(std::span<const int32_t> entries) {
    constexpr int kAhead = 4;
    for (int i = -kAhead; i < std::ssize(entries); ++i) {
      if (i + kAhead < std::ssize(entries) && !seen_[entries[i + kAhead]]) {
        const char* bytes = reinterpret_cast<const char*>(&index_.entries[entries[i + kAhead]]);
        for (size_t line = 0; line < sizeof(Entry); line += 64) __builtin_prefetch(bytes + line);
      }
      if (i >= 0) Compare(entries[i]);
    }
  }

  static int Pop(BestFirst& queue) {
    const int best = queue.top().second;
    queue.pop();
    return best;
  }

  const Index& index_;
  const Signature& query_;
  const Holdout& holdout_;
  const DescriptorWeights weights_;
  std::vector<bool> seen_;
  BestFirst unexpanded_;
  SearchResult result_;
};

}  // namespace

SearchResult Search(const Index& index, const Signature& query, const SearchOptions& options) {
  Walk walk(index, query, options);
  const int budget = options.budget > 0 ? options.budget : ComparisonBudget(index);
  if (options.nearest_clusters > 0) {
    walk.CompareClusters(options.nearest_clusters);
  } else if (options.exhaustive || index.entries.size() <= budget) {
    for (int entry = 0; entry < index.entries.size(); ++entry) walk.Compare(entry);
  } else {
    walk.CompareWithin(budget);
  }
  return std::move(walk).Finish();
}

}  // namespace fathom
