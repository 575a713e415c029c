#include "trainer/describe_pairs.h"

#include "trainer/fit_projection.h"

namespace fathom {
namespace {

constexpr int kEmbeddingSample = 2000;

using BothWays = std::array<Description, 2>;  // As it is, then mirrored.

absl::StatusOr<BothWays> DescribeBothWays(const TrainingSet& set, int pair) {
  ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
  return BothWays{Describe(frame.grey), Describe(Mirror(frame).grey)};
}

}  // namespace

absl::StatusOr<Embedding> FitEmbedding(const TrainingSet& set, const Workers& workers) {
  const std::vector<int> pairs = EvenSample(set.pairs.size(), kEmbeddingSample);
  std::vector<BothWays> sample(pairs.size());
  RETURN_IF_ERROR(workers.Try("Describing a sample", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(sample[i], DescribeBothWays(set, pairs[i]));
    return absl::OkStatus();
  }));
  Embedding embedding;
  workers.Run("Normalising", kOwnDescriptors, [&](int descriptor) {
    Matrix rows(2 * sample.size(), sample[0][0][descriptor].size());
    for (int row = 0; row < rows.rows(); ++row)
      rows.row(row) = sample[row / 2][row % 2][descriptor];
    embedding[descriptor] = FitProjection(std::move(rows));
  });
  return embedding;
}

absl::Status IndexPairs(const TrainingSet& set, const Workers& workers, Model& model) {
  model.index.entries.resize(EntryOf(set.pairs.size()));
  return workers.Try("Indexing", set.pairs.size(), [&](int pair) -> absl::Status {
    ASSIGN_OR_RETURN(const BothWays both, DescribeBothWays(set, pair));
    for (const int side : {0, 1}) {
      model.index.entries[EntryOf(pair) + side].signature = Embed(model.embedding, both[side]);
    }
    return absl::OkStatus();
  });
}

}  // namespace fathom
