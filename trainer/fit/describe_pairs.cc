#include "trainer/fit/describe_pairs.h"

#include "trainer/optimise/fit_projection.h"

namespace fathom {
namespace {

constexpr int kEmbeddingSample = 2000;

using BothWays = std::array<Description, 2>;  // The original comes first, then its mirror image.

absl::StatusOr<BothWays> DescribeBothWays(const TrainingSet& set, int pair) {
  ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
  return BothWays{Describe(frame.grey), Describe(Mirror(frame).grey)};
}

Embedding FitEmbedding(const std::vector<BothWays>& sample, const Workers& workers) {
  Embedding embedding;
  workers.Run("Normalising", kOwnDescriptors, [&](int descriptor) {
    Matrix rows(2 * sample.size(), sample[0][0][descriptor].size());
    for (int row = 0; row < rows.rows(); ++row)
      rows.row(row) = sample[row / 2][row % 2][descriptor];
    embedding[descriptor] = FitProjection(std::move(rows));
  });
  return embedding;
}

}  // namespace

absl::Status IndexPairs(const TrainingSet& set, const Embedding* embedding, const Workers& workers,
                        ModelParameters& model) {
  const std::vector<int> sampled =
      EvenSample(set.pairs.size(), embedding != nullptr ? 0 : kEmbeddingSample);
  std::vector<BothWays> sample(sampled.size());
  RETURN_IF_ERROR(workers.Try("Describing a sample", sample.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(sample[i], DescribeBothWays(set, sampled[i]));
    return absl::OkStatus();
  }));
  model.embedding = embedding != nullptr ? *embedding : FitEmbedding(sample, workers);

  model.index = {.entries = std::vector<Entry>(EntryOf(set.pairs.size()))};
  return workers.Try("Indexing", set.pairs.size(), [&](int pair) -> absl::Status {
    const auto found = std::ranges::lower_bound(sampled, pair);
    ASSIGN_OR_RETURN(const BothWays both, found != sampled.end() && *found == pair
                                              ? sample[found - sampled.begin()]
                                              : DescribeBothWays(set, pair));
    for (const int side : {0, 1}) {
      model.index.entries[EntryOf(pair) + side].signature = Embed(model.embedding, both[side]);
    }
    return absl::OkStatus();
  });
}

}  // namespace fathom
