#include "trainer/ingest.h"

#include <array>

#include "trainer/fit_projection.h"

namespace fathom {
namespace {

constexpr int kEmbeddingSample = 2000;

using BothWays = std::array<Description, 2>;  // As it is, then mirrored.

absl::StatusOr<BothWays> DescribeBothWays(const TrainingSet& set, int pair) {
  ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
  return BothWays{Describe(frame.grey), Describe(Mirror(frame).grey)};
}

Projection FitDescriptor(const std::vector<BothWays>& sample, int descriptor) {
  Matrix rows(2 * sample.size(), sample[0][0][descriptor].size());
  for (int row = 0; row < rows.rows(); ++row) rows.row(row) = sample[row / 2][row % 2][descriptor];
  return FitProjection(std::move(rows));
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadPairs(TrainingSet& set, const Workers& workers,
                                                   Model& model) {
  const int count = set.pairs.size();
  model.views.resize(count);
  model.coarse_depths.resize(count);
  std::vector<absl::Status> results(count);
  workers.Run("Reading pairs", count, [&](int i) {
    const absl::StatusOr<Pair> pair = set.Read(i);
    results[i] = pair.status();
    if (!pair.ok()) return;
    const cv::Mat1f log_depth = ResampleMeasured(pair->depth_m, kViewGrid.size());
    set.pairs[i].range = MeasureRange(pair->depth_m);
    model.views[i] =
        Store(MakeView(pair->frame, LensOf(pair->frame.image, set.fov_degrees)), log_depth);
    model.coarse_depths[i] = PackCoarse(log_depth);
  });

  std::vector<std::string> problems;
  for (const absl::Status& result : results) {
    if (absl::IsFailedPrecondition(result)) return result;
    if (!result.ok()) problems.emplace_back(result.message());
  }
  const auto keep_readable = [&](auto& records) {
    std::erase_if(records,
                  [&](const auto& record) { return !results[&record - records.data()].ok(); });
  };
  keep_readable(set.pairs);
  keep_readable(model.views);
  keep_readable(model.coarse_depths);
  for (const StoredView& view : model.views) model.lenses.push_back(view.lens);
  return problems;
}

absl::Status DescribePairs(const TrainingSet& set, const Workers& workers, Model& model) {
  const std::vector<int> sampled = EvenSample(set.pairs.size(), kEmbeddingSample);
  std::vector<BothWays> sample(sampled.size());
  RETURN_IF_ERROR(workers.Try("Describing a sample", sampled.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(sample[i], DescribeBothWays(set, sampled[i]));
    return absl::OkStatus();
  }));
  workers.Run("Normalising", kOwnDescriptors,
              [&](int i) { model.embedding[i] = FitDescriptor(sample, i); });

  model.index.entries.resize(EntryOf(set.pairs.size()));
  return workers.Try("Indexing", set.pairs.size(), [&](int pair) -> absl::Status {
    const auto known = std::ranges::lower_bound(sampled, pair);
    ASSIGN_OR_RETURN(const BothWays both, known != sampled.end() && *known == pair
                                              ? sample[known - sampled.begin()]
                                              : DescribeBothWays(set, pair));
    for (const int side : {0, 1}) {
      model.index.entries[EntryOf(pair) + side].signature = Embed(model.embedding, both[side]);
    }
    return absl::OkStatus();
  });
}

}  // namespace fathom
