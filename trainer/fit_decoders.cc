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

// Where every scene has about one scale, as from a car, an image's mean error is that of a few
// objects, and forgiving it would only move the road.
float ScaleForgiven(const Model& model, const std::vector<int>& pairs) {
  const Eigen::ArrayXf scales = Eigen::ArrayXf::NullaryExpr(
      pairs.size(), [&](int i) { return model.coarse_depths[pairs[i]].mean; });
  const float spread = std::sqrt((scales - scales.mean()).square().mean());
  return std::clamp(4 * (spread - 0.12f), 0.0f, 0.7f);
}

bool HasFewScenes(const Model& model, const std::vector<int>& pairs) {
  constexpr int kFew = 8;
  std::set<int> scenes;
  for (const int pair : pairs) scenes.insert(model.index.scene_of_pair[pair]);
  return scenes.size() < kFew;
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

absl::StatusOr<Standardiser> MeasureTokens(const TrainingSet& set, const Backbone& backbone,
                                           const Workers& workers) {
  constexpr int kImages = 32;
  constexpr int kCells = 200;
  const std::vector<int> pairs = EvenSample(set.pairs.size(), kImages);
  Matrix sample(pairs.size() * kCells, kTaps * backbone.weights().width());
  RETURN_IF_ERROR(workers.Try("Sampling tokens", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pairs[i], kSharpSize));
    const Tokens tokens = backbone.Run(frame.image.pixels, TokenGrid(frame.image.size));
    sample.middleRows(i * kCells, kCells) =
        tokens.cells(EvenSample(tokens.grid.cells(), kCells), Eigen::placeholders::all);
    return absl::OkStatus();
  }));
  return Standardiser(sample);
}

}  // namespace

absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set, const Model& model,
                                                 const Parts& parts, const Lessons& lessons,
                                                 const Workers& workers) {
  const Backbone& backbone = *model.pretrained.backbone;
  ASSIGN_OR_RETURN(const Standardiser standardiser, MeasureTokens(set, backbone, workers));
  const int affordable = kMostShots * kUsualWidth / backbone.weights().width();
  const std::vector<int> pairs = SamplePairs(set, parts, affordable / 2);
  const int variants = std::clamp<int>(affordable / pairs.size(), 2, kMostVariants);

  std::vector<float> forgiven(set.folders.size());
  bool few_scenes = false;
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    forgiven[dataset] = ScaleForgiven(model, set.PairsOf(dataset));
    few_scenes |= HasFewScenes(model, set.PairsOf(dataset));
  }

  std::vector<TokenShot> shots(pairs.size() * variants + lessons.count);
  std::vector<int> part_of_shot(shots.size(), kEveryPart);
  RETURN_IF_ERROR(workers.Try("Running the backbone", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pairs[i], kSharpSize));
    const Grid grid = TokenGrid(frame.image.size);
    const float most_cropped = MostCropped(model, pairs[i]);
    for (int variant = 0; variant < variants; ++variant) {
      const Varied varied = Vary(model, pairs[i], frame, variant, most_cropped,
                                 {grid.size() * kTokenSide, grid.size() * kCellSide});
      shots[i * variants + variant] = {backbone.Run(varied.image, grid), standardiser,
                                       varied.log_depth, forgiven[set.pairs[pairs[i]].dataset]};
      part_of_shot[i * variants + variant] = parts.of_pair[pairs[i]];
    }
    return absl::OkStatus();
  }));
  workers.Run("Adding lessons", lessons.count, [&](int i) {
    const Pair lesson = lessons.make(i);
    const Grid grid = TokenGrid(lesson.frame.image.size);
    shots[pairs.size() * variants + i] = {
        backbone.Run(lesson.frame.image.pixels, grid), standardiser,
        ResampleMeasured(lesson.depth_m, grid.size() * kCellSide), forgiven[0]};
  });

  std::vector<Decoder> decoders(parts.count + few_scenes);
  workers.Run("Learning to decode", decoders.size(), [&](int left_out) {
    std::vector<const TokenShot*> others;
    for (int i = 0; i < shots.size(); ++i) {
      if (part_of_shot[i] != left_out) others.push_back(&shots[i]);
    }
    decoders[left_out] = FitDecoder(others, standardiser, left_out);
  });
  return decoders;
}

}  // namespace fathom
