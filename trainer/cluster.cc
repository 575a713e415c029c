#include "trainer/cluster.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "engine/describe/embedding.h"
#include "engine/retrieve/neighbours.h"
#include "trainer/training_set.h"

namespace fathom {
namespace {

// Of the mean similarity to its closest entries, as in CSLS (Conneau et al.).
constexpr float kHandicapShare = 0.3f;
constexpr int kIterations = 12;
constexpr int kSamplePerCluster = 64;
// The second round searches along the links of the first.
constexpr int kLinkRounds = 2;
constexpr int kCrowd = 24;

int NearestCentroid(const Index& index, int entry) {
  std::pair<float, int> best = {-2, 0};
  for (int c = 0; c < index.centroids.size(); ++c) {
    const Correlations correlations = Correlate(index.entries[entry].signature, index.centroids[c]);
    best = std::max(best, {Weigh(correlations, index.weights), c});
  }
  return best.second;
}

void MoveCentroids(Index& index, const std::vector<int>& sample, int threads) {
  std::vector<int> cluster_of(sample.size());
  ParallelFor(
      sample.size(), [&](int i) { cluster_of[i] = NearestCentroid(index, sample[i]); }, threads);
  Matrix sums = Matrix::Zero(index.centroids.size(), kDescriptorCount * kComponents);
  for (int i = 0; i < sample.size(); ++i) {
    sums.row(cluster_of[i]) += Dequantise(index.entries[sample[i]].signature);
  }
  for (int c = 0; c < sums.rows(); ++c) {
    if (!sums.row(c).isZero()) index.centroids[c] = Quantise(sums.row(c));
  }
}

}  // namespace

int ClusterCount(int entries) { return std::lround(std::sqrt(entries)); }

void Cluster(Index& index, int clusters, const Workers& workers) {
  const int count = index.entries.size();
  index.centroids.clear();
  for (const int entry : EvenSample(count, clusters)) {
    index.centroids.push_back(index.entries[entry].signature);
  }
  const std::vector<int> sample = EvenSample(count, kSamplePerCluster * clusters);
  for (int i = 0; i < kIterations; ++i) MoveCentroids(index, sample, workers.threads);

  std::vector<int> cluster_of(count);
  workers.Run("Clustering", count, [&](int e) { cluster_of[e] = NearestCentroid(index, e); });
  index.members.resize(count);
  std::iota(index.members.begin(), index.members.end(), 0);
  std::ranges::stable_sort(index.members, {}, [&](int entry) { return cluster_of[entry]; });
  index.cluster_starts.assign(index.centroids.size() + 1, 0);
  for (const int cluster : cluster_of) ++index.cluster_starts[cluster + 1];
  std::partial_sum(index.cluster_starts.begin(), index.cluster_starts.end(),
                   index.cluster_starts.begin());
}

void Link(Index& index, const Workers& workers) {
  const int count = index.entries.size();
  for (int round = 1; round <= kLinkRounds; ++round) {
    std::vector<std::vector<Neighbour>> links(count);
    std::vector<float> crowding(count);
    workers.Run(absl::StrCat("Linking, round ", round), count, [&](int entry) {
      const SearchResult found =
          Search(index, index.entries[entry].signature, {.holdout = {.pair = PairOf(entry)}});
      links[entry] = Rank(found.candidates, index.weights, kLinksPerEntry);
      for (const Candidate& candidate : found.candidates | std::views::take(kCrowd)) {
        crowding[entry] += candidate.similarity / kCrowd;
      }
    });
    for (int i = 0; i < count; ++i) {
      Entry& entry = index.entries[i];
      entry.handicap = kHandicapShare * crowding[i];
      entry.link_count = links[i].size();
      std::ranges::transform(links[i], entry.links.begin(), &Neighbour::entry);
    }
  }
}

}  // namespace fathom
