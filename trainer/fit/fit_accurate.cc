#include "trainer/fit/fit_accurate.h"

#include "engine/dataset/scores.h"
#include "engine/stages/refine/outlines.h"
#include "trainer/fit/cluster.h"
#include "trainer/fit/example_table.h"
#include "trainer/fit/tune.h"
#include "trainer/ingest/holdout.h"
#include "trainer/optimise/fit_projection.h"

namespace fathom {
namespace {

constexpr int kMaxPairs = 1000;
constexpr int kPatchesPerSample = 64;
// The combiner is small and strongly regularised, because the decoders leave little error to
// correct and there are few images to train on.
constexpr NetworkOptions kCombiner{
    .hidden = {16, 16}, .loss = Loss::kRelative, .epochs = 3, .weight_decay = 10};

// Adds the backbone's descriptor to the index. A mirrored image has nearly the same descriptor, so
// both entries of a pair share it.
void IndexDescriptors(const std::vector<BackboneOutput>& backbone_outputs, ModelParameters& model) {
  const std::vector<int> sample = EvenSample(backbone_outputs.size(), 2 * kMaxPairs);
  Matrix rows(sample.size(), backbone_outputs[0].descriptor.size());
  for (int i = 0; i < sample.size(); ++i) rows.row(i) = backbone_outputs[sample[i]].descriptor;
  model.embedding[kBackboneDescriptor] = FitProjection(std::move(rows));
  for (int pair = 0; pair < backbone_outputs.size(); ++pair) {
    Description description;
    description[kBackboneDescriptor] = backbone_outputs[pair].descriptor;
    const Signature signature = Embed(model.embedding, description);
    for (const int side : {0, 1})
      model.index.entries[EntryOf(pair) + side].signature.Take(kBackboneDescriptor, signature);
  }
  RefreshCentroids(model.index, kBackboneDescriptor);
}

// Returns the highest edge strength that adds little to the error on held-out pairs. The limit is
// needed because a sharp edge in the wrong place is a larger error than a soft edge.
absl::StatusOr<float> ChooseEdgeStrength(const TrainingSet& set,
                                         const std::vector<BackboneOutput>& backbone_outputs,
                                         const Workers& workers) {
  constexpr std::array kEdgeStrengths = {1.0f, 0.75f, 0.5f, 0.25f, 0.0f};
  constexpr float kAffordable = 1.015f;
  const std::vector<int> pairs = EvenSample(backbone_outputs.size(), 150);
  Matrix errors(pairs.size(), kEdgeStrengths.size());
  RETURN_IF_ERROR(workers.Try("Choosing edge strength", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, set.Read(pairs[i]));
    for (int trial = 0; trial < kEdgeStrengths.size(); ++trial) {
      cv::Mat1f depth_m;
      cv::exp(FollowOutlines(backbone_outputs[pairs[i]].log_depth, pair.frame.image.pixels,
                             kEdgeStrengths[trial]),
              depth_m);
      ASSIGN_OR_RETURN(const Scores scores, Score(depth_m, pair.depth_m));
      errors(i, trial) = scores.abs_rel;
    }
    return absl::OkStatus();
  }));
  const RowVector totals = errors.colwise().sum();
  int trial = 0;
  while (totals[trial] > kAffordable * totals.minCoeff()) ++trial;
  return kEdgeStrengths[trial];
}

}  // namespace

BackboneOutput DecodeHeldOut(const Pretrained& pretrained, const Folds& folds, TokenCache& tokens,
                             int pair, const Image& image) {
  return Decode(tokens.Run(image.pixels, pretrained.GridFor(image)).Unpack(),
                {&pretrained.decoders[folds.of_pair[pair]], 1});
}

absl::StatusOr<std::vector<BackboneOutput>> FitPretrained(const TrainingSet& set,
                                                          const Folds& folds,
                                                          const DecoderSources& sources,
                                                          const Workers& workers,
                                                          ModelParameters& model) {
  Pretrained& pretrained = model.pretrained;
  ASSIGN_OR_RETURN(pretrained.decoders, FitDecoders(set, model, folds, sources, workers));
  std::vector<BackboneOutput> backbone_outputs(set.pairs.size());
  RETURN_IF_ERROR(
      workers.Try("Decoding out of fold", backbone_outputs.size(), [&](int pair) -> absl::Status {
        ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
        backbone_outputs[pair] =
            DecodeHeldOut(pretrained, folds, sources.tokens, pair, frame.image);
        return absl::OkStatus();
      }));
  IndexDescriptors(backbone_outputs, model);
  pretrained.retrieval = TuneBackbone(model, workers);
  ASSIGN_OR_RETURN(pretrained.edge_strength,
                   IsUnchanged(sources.start) ? sources.start->trained.edge_strength
                                              : ChooseEdgeStrength(set, backbone_outputs, workers));
  return backbone_outputs;
}

absl::Status FitAccurateCombiners(const TrainingSet& set, const ModelParameters& model,
                                  const Folds& folds,
                                  const std::vector<BackboneOutput>& backbone_outputs,
                                  const Workers& workers, std::vector<Stack>& stacks) {
  const std::vector<int> pairs = folds.Sample(kMaxPairs);
  ExampleTable table(pairs.size() * kHoldoutKinds.size(), kPatchesPerSample, kAccurateInputs);
  RETURN_IF_ERROR(workers.Try("Running the members", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    const int fold = folds.of_pair[pair];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
    AugmentedSample sample = MakeAugmentedSample(model, pair, frame);
    const Signature& signature = model.index.entries[EntryOf(pair)].signature;
    const cv::Mat1f& decoded = backbone_outputs[pair].log_depth;
    for (const HoldoutKind kind : {StrictestHoldout(model.index), HoldoutKind::kPairLeftOut}) {
      const TransferParameters& retrieval = model.pretrained.retrieval;
      const SearchResult found =
          Search(model.index, signature,
                 {.holdout = HoldoutOf(model.index, pair, kind), .weights = retrieval.weights});
      const Fusion fusion =
          Fuse(model.coarse_depths, ChooseNeighbours(retrieval, found.candidates));
      const Level0 level0 = PredictLevel0(stacks[fold], sample.cues, signature, fusion);
      table.Fill(i * kHoldoutKinds.size() + sample.variant, fold, sample,
                 AccurateInputs(level0, decoded), sample.truth - AtPatches(decoded));
      ++sample.variant;  // The next fold kind then samples different patches.
    }
    return absl::OkStatus();
  }));
  workers.Run("Fitting the combiner", stacks.size(), [&](int left_out) {
    stacks[left_out].accurate_combiner = table.FitWithout(left_out, kCombiner);
  });
  return absl::OkStatus();
}

}  // namespace fathom
