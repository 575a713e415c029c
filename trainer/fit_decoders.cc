#include "trainer/fit_decoders.h"

#include <algorithm>
#include <set>

#include "trainer/fit_decoder.h"
#include "trainer/shots.h"

namespace fathom {
namespace {

// Bounds time and memory: 2.1 GB of tokens from a backbone 384 wide.
constexpr int kMostShots = 3200;
constexpr int kUsualWidth = 384;
constexpr int kMostVariants = 8;
constexpr int kEveryPart = -1;
constexpr int kCopiesOfAdded = 3;  // So that they catch up with the pairs of a head start.

// Where every scene has about one scale, as from a car, an image's mean error is that of a few
// objects, and forgiving it would only move the road.
float ScaleForgiven(const Model& model, const std::vector<int>& pairs) {
  const Eigen::ArrayXf scales = Eigen::ArrayXf::NullaryExpr(
      pairs.size(), [&](int i) { return model.coarse_depths[pairs[i]].mean; });
  const float spread = std::sqrt((scales - scales.mean()).square().mean());
  return std::clamp(4 * (spread - 0.12f), 0.0f, 0.7f);
}

// In any of its data sets.
bool HasFewScenes(const TrainingSet& set, const Model& model) {
  constexpr int kFew = 8;
  std::vector<std::set<int>> scenes(set.folders.size());
  for (int pair = 0; pair < set.pairs.size(); ++pair)
    scenes[set.pairs[pair].dataset].insert(model.index.scene_of_pair[pair]);
  return std::ranges::any_of(scenes, [](const std::set<int>& own) { return own.size() < kFew; });
}

// About `most` pairs, among them some of every part and of every data set.
std::vector<int> SamplePairs(const TrainingSet& set, const Parts& parts, int most) {
  const std::vector<int> even = parts.Sample(set.folders.size() == 1 ? most : most * 2 / 3);
  std::set<int> pairs(even.begin(), even.end());
  for (int dataset = 0; dataset < set.folders.size() && set.folders.size() > 1; ++dataset) {
    for (const int pair : set.SampleOf(dataset, most / 3 / set.folders.size() + 1))
      pairs.insert(pair);
  }
  return {pairs.begin(), pairs.end()};
}

absl::StatusOr<Standardiser> MeasureTokens(const TrainingSet& set, int width, TokenCache& cache,
                                           const Workers& workers) {
  constexpr int kImages = 32;
  constexpr int kCells = 200;
  const std::vector<int> pairs = EvenSample(set.pairs.size(), kImages);
  Matrix sample(pairs.size() * kCells, kTaps * width);
  RETURN_IF_ERROR(workers.Try("Sampling tokens", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pairs[i], kSharpSize));
    const Tokens tokens = cache.Run(frame.image.pixels, TokenGrid(frame.image.size)).Unpack();
    sample.middleRows(i * kCells, kCells) =
        tokens.cells(EvenSample(tokens.grid.cells(), kCells), Eigen::placeholders::all);
    return absl::OkStatus();
  }));
  return Standardiser(sample);
}

struct Example {
  TokenShot shot;
  int part = kEveryPart;
  int copies = 1;
};

absl::StatusOr<std::vector<Example>> MakeExamples(const TrainingSet& set, const Model& model,
                                                  const Parts& parts, const DecoderSources& sources,
                                                  const Standardiser& standardiser,
                                                  const Workers& workers) {
  const int affordable = kMostShots * kUsualWidth / model.pretrained.backbone->weights().width();
  const std::vector<int> pairs = SamplePairs(set, parts, affordable / 2);
  const int variants = std::clamp<int>(affordable / pairs.size(), 2, kMostVariants);
  std::vector<float> forgiven(set.folders.size());
  for (int dataset = 0; dataset < set.folders.size(); ++dataset)
    forgiven[dataset] = ScaleForgiven(model, set.PairsOf(dataset));

  std::vector<Example> examples(pairs.size() * variants + sources.lessons.count);
  RETURN_IF_ERROR(workers.Try("Running the backbone", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
    const Grid grid = TokenGrid(frame.image.size);
    const Variation variation = LastingVariationOf(model, pair);
    const bool added = sources.start != nullptr && sources.start->IsAdded(pair);
    for (int variant = 0; variant < variants; ++variant) {
      const Varied varied = Vary(model, pair, frame, variant, variation,
                                 {grid.size() * kTokenSide, grid.size() * kCellSide});
      examples[i * variants + variant] = {{sources.tokens.Run(varied.image, grid), standardiser,
                                           varied.log_depth, forgiven[set.pairs[pair].dataset]},
                                          parts.of_pair[pair],
                                          added ? kCopiesOfAdded : 1};
    }
    return absl::OkStatus();
  }));
  workers.Run("Adding lessons", sources.lessons.count, [&](int i) {
    const Pair lesson = sources.lessons.make(i);
    const Grid grid = TokenGrid(lesson.frame.image.size);
    examples[pairs.size() * variants + i].shot = {
        sources.tokens.Run(lesson.frame.image.pixels, grid), standardiser,
        ResampleMeasured(lesson.depth_m, grid.size() * kCellSide), forgiven[0]};
  });
  return examples;
}

}  // namespace

absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set, const Model& model,
                                                 const Parts& parts, const DecoderSources& sources,
                                                 const Workers& workers) {
  ASSIGN_OR_RETURN(
      const Standardiser standardiser,
      MeasureTokens(set, model.pretrained.backbone->weights().width(), sources.tokens, workers));
  // Even if there is nothing to learn, or the cache would drop their tokens.
  ASSIGN_OR_RETURN(const std::vector<Example> examples,
                   MakeExamples(set, model, parts, sources, standardiser, workers));
  const HeadStart* start = sources.start;
  if (start != nullptr && start->added == 0) return start->learned.decoders;

  std::vector<Decoder> decoders(start != nullptr ? start->learned.decoders.size()
                                                 : parts.count + HasFewScenes(set, model));
  workers.Run("Learning to decode", decoders.size(), [&](int left_out) {
    std::vector<const TokenShot*> others;
    for (const Example& example : examples) {
      if (example.part != left_out) others.insert(others.end(), example.copies, &example.shot);
    }
    decoders[left_out] =
        FitDecoder(others, standardiser, left_out,
                   start != nullptr ? &start->learned.decoders[left_out] : nullptr);
  });
  return decoders;
}

}  // namespace fathom
