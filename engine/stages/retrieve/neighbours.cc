#include "engine/stages/retrieve/neighbours.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fathom {
namespace {

constexpr int kParameterVoters = 32;
constexpr int kRegistrationCandidates = 16;
constexpr float kMinWeight = 1e-6f;  // Keeps ties from giving every image a weight of zero.

auto Registrable(std::span<const Candidate> candidates) {
  return candidates | std::views::filter([](const Candidate& c) { return !IsMirrored(c.entry); }) |
         std::views::take(kRegistrationCandidates);
}

}  // namespace

TransferParameters QueryParameters(const Index& index, std::span<const Candidate> candidates) {
  TransferParameters mean{.weights = {}};
  float total = 0;
  for (const Candidate& candidate : candidates | std::views::take(kParameterVoters)) {
    const TransferParameters& own = index.entries[candidate.entry].parameters;
    const float vote = std::max(candidate.similarity, kMinWeight);
    for (int i = 0; i < kDescriptorCount; ++i) mean.weights[i] += vote * own.weights[i];
    mean.k += vote * own.k;
    total += vote;
  }
  for (float& weight : mean.weights) weight /= total;
  mean.k /= total;
  return mean;
}

std::vector<Neighbour> Rank(std::span<const Candidate> candidates, const DescriptorWeights& weights,
                            int count) {
  std::vector<Neighbour> ranked;
  ranked.reserve(candidates.size());
  for (const Candidate& c : candidates)
    ranked.push_back({c.entry, Weigh(c.correlations, weights) - c.hubness});
  const auto end = ranked.begin() + std::min<size_t>(count, ranked.size());
  std::ranges::nth_element(ranked, end, std::greater(), &Neighbour::similarity);
  ranked.erase(end, ranked.end());
  std::ranges::sort(ranked, std::greater(), &Neighbour::similarity);
  return ranked;
}

std::vector<Neighbour> TopK(std::span<const Neighbour> ranked, int k) {
  const int count = std::min<int>(k, ranked.size());
  const float left_out = ranked[std::min<int>(k, ranked.size() - 1)].similarity;
  std::vector<Neighbour> top(ranked.begin(), ranked.begin() + count);
  float total = 0;
  for (Neighbour& neighbour : top) {
    const float lead = neighbour.similarity - left_out;
    neighbour.weight = lead * lead + kMinWeight;
    total += neighbour.weight;
  }
  for (Neighbour& neighbour : top) neighbour.weight /= total;
  return top;
}

std::vector<Neighbour> ChooseNeighbours(const Index& index, std::span<const Candidate> candidates) {
  return ChooseNeighbours(QueryParameters(index, candidates), candidates);
}

std::vector<Neighbour> ChooseNeighbours(const TransferParameters& parameters,
                                        std::span<const Candidate> candidates) {
  const int k = std::max<int>(1, std::lround(parameters.k));
  return TopK(Rank(candidates, parameters.weights, k + 1), k);
}

std::vector<int> RegistrationCandidates(std::span<const Candidate> candidates) {
  std::vector<int> pairs;
  for (const Candidate& c : Registrable(candidates)) pairs.push_back(PairOf(c.entry));
  return pairs;
}

float RevisitEvidence(const Index& index, std::span<const Candidate> candidates) {
  constexpr int kOtherScenes = 8;
  auto registrable = Registrable(candidates);
  if (registrable.begin() == registrable.end()) return -1;
  const Candidate& closest = *registrable.begin();
  const auto scene = [&](const Candidate& c) { return index.scene_of_pair[PairOf(c.entry)]; };
  const auto is_other_scene = [&](const Candidate& c) { return scene(c) != scene(closest); };
  float sum = 0;
  int count = 0;
  for (const Candidate& c :
       candidates | std::views::filter(is_other_scene) | std::views::take(kOtherScenes)) {
    sum += c.similarity;
    ++count;
  }
  if (count == 0) return 1;
  return (closest.similarity - sum / count) / std::max(1 - sum / count, 1e-3f);
}

std::vector<int> LikelyRevisits(const Index& index, std::span<const Candidate> candidates) {
  // A changed place looks less like its recording, so a near miss still tries a few candidates.
  constexpr float kNearMiss = 0.7f;
  constexpr size_t kShortTry = 2;
  const float evidence = RevisitEvidence(index, candidates);
  if (evidence >= index.revisit_margin) return RegistrationCandidates(candidates);
  if (evidence < kNearMiss * index.revisit_margin) return {};
  std::vector<int> pairs = RegistrationCandidates(candidates);
  pairs.resize(std::min(pairs.size(), kShortTry));
  return pairs;
}

}  // namespace fathom
