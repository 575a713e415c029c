// The index as the trainer builds it and the engine searches it.
#include <ranges>

#include "engine/stages/describe/embedding.h"
#include "engine/stages/retrieve/neighbours.h"
#include "tests/support/support.h"
#include "trainer/fit/cluster.h"
#include "trainer/optimise/fit_projection.h"

namespace fathom {
namespace {

// Signatures that vary along a dozen hidden directions, as images vary in fewer ways than they have
// values.
class Searching : public testing::Test {
 protected:
  Searching() {
    for (int entry = 0; entry < 6000; ++entry) index.entries.push_back({Draw()});
    for (int pair = 0; pair < 3000; ++pair) index.scene_of_pair.push_back(pair / 3);
    Cluster(index, ClusterCount(6000), {});
    SetHubness(index, {});
  }

  Signature Draw() const {
    return Quantise(Multiply(RowVector(RowVector::Random(12)), directions));
  }

  const Matrix directions = Matrix::Random(12, kDescriptorCount* kComponents);
  Index index;
};

TEST_F(Searching, FindsNearlyAllOfTheTopInATenthOfTheComparisons) {
  int found = 0;
  for (int trial = 0; trial < 50; ++trial) {
    const Signature query = Draw();
    const SearchResult clustered = Search(index, query);
    const SearchResult exhaustive = Search(index, query, {.exhaustive = true});
    EXPECT_LT(clustered.comparisons, 650);
    EXPECT_EQ(exhaustive.comparisons, 6000);
    for (const Candidate& best : exhaustive.candidates | std::views::take(20)) {
      found += std::ranges::count(clustered.candidates, best.entry, &Candidate::entry);
    }
  }
  EXPECT_GT(found, 0.95 * 50 * 20);
}

TEST_F(Searching, SketchesEstimateAsThePlainSumOfSignsDoes) {
  const Signature query = Draw();
  const DescriptorWeights weights = {0.5f, 0, 0.2f, 0.2f, 0.1f};
  RowVector terms = Dequantise(query).cwiseProduct(index.component_sizes);
  for (int i = 0; i < terms.size(); ++i) terms[i] *= weights[i / kComponents];
  OnEveryInstructionSet([&] {
    const auto estimates = SketchScorer(query, weights, index.component_sizes)
                               .Read(index.sketches[0], 0, index.sketches[1]);
    for (int slot = 0; slot < SketchBlock::kSize; ++slot) {
      const RowVector entry = Dequantise(index.entries[index.members[slot]].signature);
      EXPECT_EQ(estimates.above >> slot & 1, estimates.similarities[slot] > 0);
      EXPECT_NEAR(estimates.similarities[slot], (entry.array() > 0).select(terms, -terms).sum(),
                  0.005);
    }
  });
}

TEST_F(Searching, ReadsOnPastALargeSceneThatIsHeldOut) {
  std::fill(index.scene_of_pair.begin() + 20, index.scene_of_pair.end(), 999);
  EXPECT_EQ(Search(index, Draw(), {.holdout = {.scene = 999}, .budget = 30}).candidates.size(), 30);
}

TEST_F(Searching, AHoldoutIsNeverSeen) {
  const Signature& own = index.entries[EntryOf(7)].signature;
  EXPECT_EQ(Search(index, own).candidates[0].entry, EntryOf(7));
  for (const Candidate& candidate :
       Search(index, own, {.holdout = {.pair = 100, .scene = 2}}).candidates) {
    EXPECT_THAT(PairOf(candidate.entry), Not(testing::AnyOf(6, 7, 8, 100)));
  }
}

TEST(Neighbours, ParametersAreTheSimilarityWeightedMean) {
  Index index;
  index.entries = {{.parameters = {{1, 0, 0, 0}, 10}}, {.parameters = {{0, 1, 0, 0}, 50}}};
  const TransferParameters mean =
      QueryParameters(index, std::vector<Candidate>{{0, 0.6f}, {1, 0.2f}});
  EXPECT_FLOAT_EQ(mean.k, 20);
  EXPECT_THAT(mean.weights,
              testing::Pointwise(testing::FloatEq(), {0.75f, 0.25f, 0.0f, 0.0f, 0.0f}));
}

TEST(Neighbours, TheTopKFollowTheWeightsAndShareOne) {
  const std::vector<Candidate> candidates = {
      {0, 0, 0, {0.9f, 0.1f}}, {1, 0, 0, {0, 0.4f}}, {2, 0, 0, {0, 0.2f}}};
  const std::vector<Neighbour> top = TopK(Rank(candidates, {0, 1}, 3), 2);
  ASSERT_EQ(top.size(), 2);
  EXPECT_EQ(top[0].entry, 1);
  EXPECT_NEAR(top[0].weight, 0.9, 1e-4);
  EXPECT_NEAR(top[1].weight, 0.1, 1e-4);
}

TEST(Projection, KeepsTheDirectionsThatVaryAndWorksFromOneRow) {
  const Matrix directions = Matrix::Random(5, 400);
  const Matrix rows = Multiply(Matrix(Matrix::Random(300, 5)), directions);
  const Projection projection = FitProjection(rows);
  const RowVector energy =
      Multiply(Matrix(rows.rowwise() - projection.mean), projection.basis).colwise().squaredNorm();
  EXPECT_GT(energy.tail(5).sum(), 0.999 * energy.sum());
  EXPECT_TRUE(FitProjection(rows.topRows(1)).basis.allFinite());
}

}  // namespace
}  // namespace fathom
