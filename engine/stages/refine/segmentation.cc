#include "engine/stages/refine/segmentation.h"

#include <algorithm>
#include <limits>

#include <Eigen/Core>

#include "engine/base/disjoint_sets.h"
#include "engine/stages/refine/superpixels.h"

namespace fathom {
namespace {

constexpr int kLevels = 6;
// A region whose log depth spreads more than this is a real slope, and is hardly averaged.
constexpr float kFlatSpread = 0.06f;

using Moments = Eigen::Array4f;  // The sums of 1, of the value and of its square.

struct Region {
  Eigen::Vector3f colour = Eigen::Vector3f::Zero();
  float size = 0;  // In superpixels.
};

struct Merger {
  float cost = std::numeric_limits<float>::max();
  int a = 0;
  int b = 0;
};

// Returns Ward's criterion, the variance that a merge adds. It favours merging small regions, so no
// region grows without bound.
float JoiningCost(const Region& a, const Region& b) {
  return ((a.colour - b.colour).squaredNorm() + 1) * a.size * b.size / (a.size + b.size);
}

// Runs one partial round of Boruvka's algorithm: each region proposes its cheapest neighbour, and
// only the cheapest of these merges are made.
std::vector<int> Coarsen(const Superpixels& superpixels, const std::vector<int>& region_of) {
  std::vector<Region> regions(std::ranges::max(region_of) + 1);
  for (int seed = 0; seed < region_of.size(); ++seed) {
    regions[region_of[seed]].colour += Eigen::Vector3f(superpixels.centres[seed].val);
    ++regions[region_of[seed]].size;
  }
  for (Region& region : regions) region.colour /= region.size;
  std::vector<Merger> mergers(regions.size());
  const auto consider = [&](int a, int b) {
    if (a == b) return;
    const Merger merger{JoiningCost(regions[a], regions[b]), a, b};
    if (merger.cost < mergers[a].cost) mergers[a] = merger;
    if (merger.cost < mergers[b].cost) mergers[b] = merger;
  };
  const int width = superpixels.lattice.width;
  for (int seed = 0; seed < region_of.size(); ++seed) {
    if (seed % width != 0) consider(region_of[seed], region_of[seed - 1]);
    if (seed >= width) consider(region_of[seed], region_of[seed - width]);
  }
  const auto made = mergers.begin() + mergers.size() * 7 / 10;
  std::ranges::nth_element(mergers, made, {}, &Merger::cost);
  DisjointSets joined(regions.size());
  std::for_each(mergers.begin(), made, [&](const Merger& m) { joined.Join(m.a, m.b); });

  const std::vector<int> names = joined.Labels();
  std::vector<int> coarser(region_of.size());
  std::ranges::transform(region_of, coarser.begin(), [&](int region) { return names[region]; });
  return coarser;
}

}  // namespace

Segmentation Segment(const cv::Mat3b& bgr) {
  const Superpixels superpixels = FindSuperpixels(bgr);
  Segmentation segmentation{superpixels.labels,
                            {DisjointSets(superpixels.centres.size()).Labels()}};
  while (segmentation.levels.size() < kLevels) {
    segmentation.levels.push_back(Coarsen(superpixels, segmentation.levels.back()));
  }
  return segmentation;
}

cv::Mat1f AverageBySegment(const Segmentation& segmentation, const cv::Mat1f& log_depth) {
  const int count = segmentation.levels.front().size();
  const int* labels = segmentation.superpixels[0];
  const float* values = log_depth[0];
  std::vector<Moments> moments(count, Moments::Zero());
  const int pixels = log_depth.total();
  // Every third pixel measures a region well enough.
  for (int i = 0; i < pixels; i += 3) {
    Moments& sums = moments[labels[i]];
    sums[0] += 1;
    sums[1] += values[i];
    sums[2] += values[i] * values[i];
  }

  // A superpixel's pixels become offset + kept * value.
  std::vector<float> offsets(count);
  std::vector<float> kept(count, 1);
  for (int level = 0; level < segmentation.levels.size(); ++level) {
    const std::vector<int>& region_of = segmentation.levels[level];
    std::vector<Moments> regions(count, Moments::Zero());
    for (int i = 0; i < count; ++i) regions[region_of[i]] += moments[i];
    for (int i = 0; i < count; ++i) {
      if (moments[i][0] == 0) continue;
      const Moments region = regions[region_of[i]] / regions[region_of[i]][0];
      const float variance = (region[2] - region[1] * region[1]) / (kFlatSpread * kFlatSpread);
      const float pull = 1 / (1 + variance * variance) / (level + 1);
      offsets[i] += pull * (region[1] - offsets[i]);
      kept[i] *= 1 - pull;
    }
  }
  cv::Mat1f averaged(log_depth.size());
  float* out = averaged[0];
  for (int i = 0; i < pixels; ++i) out[i] = offsets[labels[i]] + kept[labels[i]] * values[i];
  return averaged;
}

}  // namespace fathom
