#include "trainer/fit/scenes.h"

#include <map>
#include <ranges>

#include "engine/base/disjoint_sets.h"
#include "engine/base/statistics.h"
#include "engine/stages/register/registration.h"
#include "engine/stages/retrieve/neighbours.h"
#include "trainer/ingest/holdout.h"

namespace fathom {
namespace {

constexpr float kDuplicateSimilarity = 0.8f;
constexpr float kRunSimilarity = 0.2f;
constexpr int kRunRank = 4;

constexpr int kMinScenes = 10;
constexpr double kNewPlacesTried = 0.2;

bool AreConsecutive(const TrainingSet& set, int a, int b) {
  return std::abs(a - b) == 1 && set.pairs[a].dataset == set.pairs[b].dataset &&
         set.pairs[a].files.scene.empty() && set.pairs[b].files.scene.empty();
}

std::vector<Candidate> OtherScenes(const Index& index, int pair, int budget = 0) {
  return Search(index, index.entries[EntryOf(pair)].signature,
                {.holdout = HoldoutOf(index, pair, HoldoutKind::kSceneLeftOut), .budget = budget})
      .candidates;
}

std::vector<int> SamePlace(const TrainingSet& set, const ModelParameters& model, int pair) {
  const std::vector<Candidate> candidates = OtherScenes(model.index, pair, kMinSearchBudget);
  std::vector<int> same;
  for (int rank = 0; rank < candidates.size(); ++rank) {
    const int other = PairOf(candidates[rank].entry);
    const bool run = rank < kRunRank && AreConsecutive(set, pair, other);
    if (candidates[rank].similarity > (run ? kRunSimilarity : kDuplicateSimilarity)) {
      same.push_back(other);
    }
  }
  const StoredView& stored = model.views.held[pair];
  const View query{stored.camera, FeaturesOf(stored), GreyOf(stored)};
  for (const RegisteredView& view :
       Register(query, model.views, RegistrationCandidates(candidates))) {
    same.push_back(view.pair);
  }
  return same;
}

}  // namespace

std::vector<int> LabelledScenes(const TrainingSet& set) {
  DisjointSets scenes(set.pairs.size());
  std::map<std::pair<int, std::string_view>, int> first_with_label;
  for (int pair = 0; pair < set.pairs.size(); ++pair) {
    const std::pair<int, std::string_view> label(set.pairs[pair].dataset,
                                                 set.pairs[pair].files.scene);
    if (!label.second.empty())
      scenes.Join(pair, first_with_label.try_emplace(label, pair).first->second);
  }
  return scenes.Labels();
}

std::vector<int> FindScenes(const TrainingSet& set, const ModelParameters& model,
                            const Workers& workers) {
  std::vector<std::vector<int>> same(set.pairs.size());
  workers.Run("Grouping scenes", same.size(), [&](int i) { same[i] = SamePlace(set, model, i); });
  std::vector<int> scenes = model.index.scene_of_pair;
  DisjointSets joined(model.index.SceneCount());
  for (int pair = 0; pair < same.size(); ++pair) {
    for (const int other : same[pair]) joined.Join(scenes[pair], scenes[other]);
  }
  const std::vector<int> names = joined.Labels();
  for (int& scene : scenes) scene = names[scene];
  return scenes;
}

void FitRevisitGate(Index& index, const Workers& workers) {
  // With few scenes, cross-validation says little about new places, so every query passes the gate.
  index.revisit_margin = -1;
  if (index.SceneCount() < kMinScenes) return;
  const std::vector<int> pairs = EvenSample(index.scene_of_pair.size(), 2000);
  std::vector<float> evidence(pairs.size());
  workers.Run("Gating registration", pairs.size(),
              [&](int i) { evidence[i] = RevisitEvidence(index, OtherScenes(index, pairs[i])); });
  index.revisit_margin = Quantile(evidence, 1 - kNewPlacesTried);
}

}  // namespace fathom
