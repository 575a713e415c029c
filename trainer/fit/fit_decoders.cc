#include "trainer/fit/fit_decoders.h"

#include <algorithm>
#include <set>

#include "trainer/ingest/augment.h"
#include "trainer/optimise/fit_decoder.h"

namespace fathom {
namespace {

// This limit bounds time and memory. It allows 2.1 GB of tokens from a backbone of width 384.
constexpr int kMaxSamples = 3200;
constexpr int kUsualWidth = 384;
constexpr int kMaxVariants = 8;
constexpr int kEveryFold = -1;
// Added pairs are oversampled in a warm start, so that they catch up with the earlier pairs.
constexpr int kCopiesOfAdded = 3;

// Returns how scale-invariant the loss should be for these pairs. Where all scenes have about the
// same scale, as in driving data, an image's mean error comes from a few objects, and discounting
// it would only shift the depth of the road.
float ScaleInvariance(const ModelParameters& model, const std::vector<int>& pairs) {
  const Eigen::ArrayXf scales = Eigen::ArrayXf::NullaryExpr(
      pairs.size(), [&](int i) { return model.coarse_depths[pairs[i]].mean; });
  const float spread = std::sqrt((scales - scales.mean()).square().mean());
  return std::clamp(4 * (spread - 0.12f), 0.0f, 0.7f);
}

// Returns whether any one data set has only a few scenes.
bool HasFewScenes(const TrainingSet& set, const ModelParameters& model) {
  constexpr int kFew = 8;
  std::vector<std::set<int>> scenes(set.folders.size());
  for (int pair = 0; pair < set.pairs.size(); ++pair)
    scenes[set.pairs[pair].dataset].insert(model.index.scene_of_pair[pair]);
  return std::ranges::any_of(scenes, [](const std::set<int>& own) { return own.size() < kFew; });
}

// Returns about `max_count` pairs, including some from every fold and every data set.
std::vector<int> SamplePairs(const TrainingSet& set, const Folds& folds, int max_count) {
  const std::vector<int> even =
      folds.Sample(set.folders.size() == 1 ? max_count : max_count * 2 / 3);
  std::set<int> pairs(even.begin(), even.end());
  for (int dataset = 0; dataset < set.folders.size() && set.folders.size() > 1; ++dataset) {
    for (const int pair : set.SampleOf(dataset, max_count / 3 / set.folders.size() + 1))
      pairs.insert(pair);
  }
  return {pairs.begin(), pairs.end()};
}

absl::StatusOr<Standardiser> MeasureTokens(const TrainingSet& set, const Pretrained& pretrained,
                                           TokenCache& cache, const Workers& workers) {
  constexpr int kImages = 32;
  constexpr int kCells = 200;
  const std::vector<int> pairs = EvenSample(set.pairs.size(), kImages);
  Matrix sample(pairs.size() * kCells, kTaps * pretrained.backbone->width());
  RETURN_IF_ERROR(workers.Try("Sampling tokens", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pairs[i], kSharpSize));
    const Tokens tokens = cache.Run(frame.image.pixels, pretrained.GridFor(frame.image)).Unpack();
    sample.middleRows(i * kCells, kCells) =
        tokens.cells(EvenSample(tokens.grid.cells(), kCells), Eigen::placeholders::all);
    return absl::OkStatus();
  }));
  return Standardiser(sample);
}

struct Example {
  TokenSample sample;
  int fold = kEveryFold;
  int copies = 1;
};

absl::StatusOr<std::vector<Example>> MakeExamples(const TrainingSet& set,
                                                  const ModelParameters& model, const Folds& folds,
                                                  const DecoderSources& sources,
                                                  const Standardiser& standardiser,
                                                  const Workers& workers) {
  const int affordable = kMaxSamples * kUsualWidth / model.pretrained.backbone->width();
  const std::vector<int> pairs = SamplePairs(set, folds, affordable / 2);
  const int variants = std::clamp<int>(affordable / pairs.size(), 2, kMaxVariants);
  std::vector<float> invariance(set.folders.size());
  for (int dataset = 0; dataset < set.folders.size(); ++dataset)
    invariance[dataset] = ScaleInvariance(model, set.PairsOf(dataset));

  std::vector<Example> examples(pairs.size() * variants + sources.auxiliary.count);
  RETURN_IF_ERROR(workers.Try("Running the backbone", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
    const Grid grid = model.pretrained.GridFor(frame.image);
    const Augmentation augmentation = StableAugmentationOf(model, pair);
    const bool added = sources.start != nullptr && sources.start->IsAdded(pair);
    for (int variant = 0; variant < variants; ++variant) {
      const AugmentedImage augmented =
          Augment(model, pair, frame, variant, augmentation,
                  {grid.size() * model.pretrained.backbone->patch_side(), grid.size() * kCellSide});
      examples[i * variants + variant] = {
          {sources.tokens.Run(augmented.image, grid), standardiser, augmented.log_depth,
           invariance[set.pairs[pair].dataset]},
          folds.of_pair[pair],
          added ? kCopiesOfAdded : 1};
    }
    return absl::OkStatus();
  }));
  workers.Run("Adding auxiliary scenes", sources.auxiliary.count, [&](int i) {
    const Pair extra = sources.auxiliary.make(i);
    const Grid grid = model.pretrained.GridFor(extra.frame.image);
    examples[pairs.size() * variants + i].sample = {
        sources.tokens.Run(extra.frame.image.pixels, grid), standardiser,
        ResampleMeasured(extra.depth_m, grid.size() * kCellSide), invariance[0]};
  });
  return examples;
}

}  // namespace

absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set,
                                                 const ModelParameters& model, const Folds& folds,
                                                 const DecoderSources& sources,
                                                 const Workers& workers) {
  ASSIGN_OR_RETURN(const Standardiser standardiser,
                   MeasureTokens(set, model.pretrained, sources.tokens, workers));
  // The examples are made even if nothing will be trained, or else the cache would drop their
  // tokens.
  ASSIGN_OR_RETURN(const std::vector<Example> examples,
                   MakeExamples(set, model, folds, sources, standardiser, workers));
  const WarmStart* start = sources.start;
  if (IsUnchanged(start)) return start->trained.decoders;

  std::vector<Decoder> decoders(start != nullptr ? start->trained.decoders.size()
                                                 : folds.count + HasFewScenes(set, model));
  workers.Run("Learning to decode", decoders.size(), [&](int left_out) {
    std::vector<const TokenSample*> others;
    for (const Example& example : examples) {
      if (example.fold != left_out) others.insert(others.end(), example.copies, &example.sample);
    }
    decoders[left_out] =
        FitDecoder(others, standardiser, left_out,
                   start != nullptr ? &start->trained.decoders[left_out] : nullptr);
  });
  return decoders;
}

}  // namespace fathom
