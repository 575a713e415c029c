#include "trainer/fit/cluster.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "engine/stages/describe/embedding.h"
#include "engine/stages/retrieve/search.h"
#include "trainer/ingest/training_set.h"

namespace fathom {
namespace {

// An entry's hubness correction is this fraction of its mean similarity to its nearest neighbours,
// as in CSLS (Conneau et al.).
constexpr float kHubnessShare = 0.3f;
constexpr int kIterations = 12;
constexpr int kSamplePerCluster = 64;

constexpr int kHubnessNeighbours = 24;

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
  std::vector<std::vector<int32_t>> members(index.centroids.size());
  for (int i = 0; i < sample.size(); ++i) members[cluster_of[i]].push_back(sample[i]);
  for (int c = 0; c < members.size(); ++c) {
    if (!members[c].empty()) index.centroids[c] = MeanSignature(index, members[c]);
  }
}

}  // namespace

int ClusterCount(int entries) { return std::lround(std::sqrt(entries)); }

Signature MeanSignature(const Index& index, std::span<const int32_t> entries) {
  RowVector sum = RowVector::Zero(kDescriptorCount * kComponents);
  for (const int entry : entries) sum += Dequantise(index.entries[entry].signature);
  return Quantise(sum);
}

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
  index.Sketch();
}

void RefreshCentroids(Index& index, int descriptor) {
  for (int cluster = 0; cluster < index.centroids.size(); ++cluster) {
    index.centroids[cluster].Take(descriptor, MeanSignature(index, index.MembersOf(cluster)));
  }
  index.Sketch();
}

void SetHubness(Index& index, const Workers& workers) {
  std::vector<float> mean_similarity(index.entries.size());
  workers.Run("Measuring hubness", mean_similarity.size(), [&](int turn) {
    const int entry = index.members[turn];  // Visiting in cluster order reuses the CPU's cache.
    const SearchResult found =
        Search(index, index.entries[entry].signature,
               {.holdout = {.pair = PairOf(entry)}, .budget = kMinSearchBudget});
    for (const Candidate& candidate : found.candidates | std::views::take(kHubnessNeighbours))
      mean_similarity[entry] += candidate.similarity / kHubnessNeighbours;
  });
  for (int entry = 0; entry < mean_similarity.size(); ++entry)
    index.entries[entry].hubness = kHubnessShare * mean_similarity[entry];
}

}  // namespace fathom
