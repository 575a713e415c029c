#include "tools/starter/condense.h"

#include <algorithm>
#include <set>

#include "trainer/fit/cluster.h"

namespace fathom {
namespace {

constexpr int kEntriesPerCluster = 15;
constexpr int kMinScenes = 4;
constexpr int kSides = 2;

std::vector<std::vector<int32_t>> FindClusters(const ModelParameters& model,
                                               const Workers& workers) {
  Index index = model.index;
  if (model.pretrained.backbone != nullptr) index.weights = model.pretrained.retrieval.weights;
  Cluster(index, index.entries.size() / kEntriesPerCluster, workers);
  std::vector<std::vector<int32_t>> clusters;
  for (int cluster = 0; cluster < index.centroids.size(); ++cluster) {
    const std::span<const int32_t> members = index.MembersOf(cluster);
    std::set<int> scenes;
    for (const int entry : members) scenes.insert(index.scene_of_pair[PairOf(entry)]);
    if (scenes.size() >= kMinScenes) clusters.emplace_back(members.begin(), members.end());
  }
  return clusters;
}

std::array<CoarseDepth, kSides> DepthSides(const ModelParameters& model,
                                           const std::vector<int32_t>& members) {
  cv::Mat1f sums = cv::Mat1f::zeros(kCoarseGrid.size());
  cv::Mat1f squares = sums.clone();
  cv::Mat1f counts = sums.clone();
  for (const int entry : members) {
    cv::Mat1f depth = Unpack(model.coarse_depths[PairOf(entry)]);
    if (IsMirrored(entry)) cv::flip(depth, depth, 1);
    Flat(counts) += (!Flat(depth).isNaN()).cast<float>();
    cv::patchNaNs(depth, 0);
    sums += depth;
    squares += depth.mul(depth);
  }
  const cv::Mat1f mean = sums / counts;  // An unmeasured cell gives 0 / 0, a NaN hole.
  cv::Mat1f deviation;
  cv::sqrt(cv::max(squares / counts - mean.mul(mean), 0), deviation);
  std::array sides = {PackCoarse(mean - deviation), PackCoarse(mean + deviation)};
  sides[0].mean = sides[1].mean = PackCoarse(mean).mean;
  return sides;
}

Adaptation AdaptationSide(const Stack& stack, const std::vector<int32_t>& members) {
  Adaptation mean{};
  for (const int entry : members) {
    for (size_t i = 0; i < mean.products.size(); ++i) {
      mean.products[i] += stack.adaptations[PairOf(entry)].products[i] / members.size();
    }
  }
  return mean;
}

// Returns the number of condensed neighbours that represent about `k` original entries. A lower
// limit keeps the fused depth stable.
float CondensedK(float k) { return kSides * std::max(k / kEntriesPerCluster, 6.0f); }

Entry MeanEntry(const Index& index, const std::vector<int32_t>& members) {
  Entry mean{.signature = MeanSignature(index, members)};
  std::vector<Candidate> voters;
  voters.reserve(members.size());
  for (const int entry : members) voters.push_back({entry, 1});
  mean.parameters = QueryParameters(index, voters);
  mean.parameters.k = CondensedK(mean.parameters.k);
  return mean;
}

}  // namespace

ModelParameters Condense(const ModelParameters& model, const Workers& workers) {
  ModelParameters small = model;
  small.views = {};
  small.coarse_depths = {};
  small.stack.adaptations = {};
  small.index = {.weights = model.index.weights};
  small.pretrained.general = {};
  small.pretrained.retrieval.k = CondensedK(model.pretrained.retrieval.k);
  for (const std::vector<int32_t>& members : FindClusters(model, workers)) {
    std::vector<int32_t> mirrored = members;
    for (int32_t& entry : mirrored) entry = EntryOf(PairOf(entry)) + !IsMirrored(entry);
    for (const CoarseDepth& depth : DepthSides(model, members)) {
      small.index.scene_of_pair.push_back(small.coarse_depths.size() / kSides);
      small.coarse_depths.push_back(depth);
      small.stack.adaptations.push_back(AdaptationSide(model.stack, members));
      small.index.entries.push_back(MeanEntry(model.index, members));
      small.index.entries.push_back(MeanEntry(model.index, mirrored));
    }
  }
  small.cameras.resize(small.coarse_depths.size());
  Cluster(small.index, 1, workers);  // With so few entries, the search compares them all.
  return small;
}

}  // namespace fathom
