#include "trainer/fit_accurate.h"

#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/refine/outlines.h"
#include "trainer/cluster.h"
#include "trainer/example_table.h"
#include "trainer/fit_projection.h"
#include "trainer/rehearsal.h"
#include "trainer/tune.h"

namespace fathom {
namespace {

constexpr int kMostPairs = 1000;
constexpr int kPatchesPerShot = 64;
// The decoders leave little to correct, and few images to learn it from.
constexpr NetworkOptions kCombiner{
    .hidden = {16, 16}, .loss = Loss::kRelative, .epochs = 3, .weight_decay = 10};

// A mirrored image has nearly the same descriptor, so its entry takes this one.
void IndexDescriptors(const std::vector<Sight>& sights, Model& model) {
  const std::vector<int> sample = EvenSample(sights.size(), 2 * kMostPairs);
  Matrix rows(sample.size(), sights[0].descriptor.size());
  for (int i = 0; i < sample.size(); ++i) rows.row(i) = sights[sample[i]].descriptor;
  model.embedding[kBackboneDescriptor] = FitProjection(std::move(rows));
  for (int pair = 0; pair < sights.size(); ++pair) {
    Description description;
    description[kBackboneDescriptor] = sights[pair].descriptor;
    const Signature signature = Embed(model.embedding, description);
    for (const int side : {0, 1})
      model.index.entries[EntryOf(pair) + side].signature.Take(kBackboneDescriptor, signature);
  }
  TakeUpDescriptor(model.index, kBackboneDescriptor);
}

// A sharp outline in the wrong place is a larger error than a soft one. So this is the boldest that
// adds little to the error of left-out pairs.
absl::StatusOr<float> ChooseBoldness(const TrainingSet& set, const std::vector<Sight>& sights,
                                     const Workers& workers) {
  constexpr std::array kBoldness = {1.0f, 0.75f, 0.5f, 0.25f, 0.0f};
  constexpr float kAffordable = 1.015f;
  const std::vector<int> pairs = EvenSample(sights.size(), 150);
  Matrix errors(pairs.size(), kBoldness.size());
  RETURN_IF_ERROR(workers.Try("Trying outlines", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Pair pair, set.Read(pairs[i]));
    for (int trial = 0; trial < kBoldness.size(); ++trial) {
      cv::Mat1f depth_m;
      cv::exp(FollowOutlines(sights[pairs[i]].log_depth, pair.frame.image.pixels, kBoldness[trial]),
              depth_m);
      ASSIGN_OR_RETURN(const Scores scores, Score(depth_m, pair.depth_m));
      errors(i, trial) = scores.abs_rel;
    }
    return absl::OkStatus();
  }));
  const RowVector totals = errors.colwise().sum();
  int trial = 0;
  while (totals[trial] > kAffordable * totals.minCoeff()) ++trial;
  return kBoldness[trial];
}

}  // namespace

absl::StatusOr<std::vector<Sight>> FitPretrained(const TrainingSet& set, const Parts& parts,
                                                 const DecoderSources& sources,
                                                 const Workers& workers, Model& model) {
  Pretrained& pretrained = model.pretrained;
  ASSIGN_OR_RETURN(pretrained.decoders, FitDecoders(set, model, parts, sources, workers));
  std::vector<Sight> sights(set.pairs.size());
  RETURN_IF_ERROR(workers.Try("Decoding out of fold", sights.size(), [&](int pair) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
    sights[pair] = SeeAsNew(model, parts, sources.tokens, pair, frame.image);
    return absl::OkStatus();
  }));
  IndexDescriptors(sights, model);
  pretrained.retrieval = TuneBackbone(model, workers);
  ASSIGN_OR_RETURN(pretrained.boldness, ChooseBoldness(set, sights, workers));
  return sights;
}

absl::Status FitAccurateCombiners(const TrainingSet& set, const Model& model, const Parts& parts,
                                  const std::vector<Sight>& sights, const Workers& workers,
                                  std::vector<Stack>& stacks) {
  const std::vector<int> pairs = parts.Sample(kMostPairs);
  ExampleTable table(pairs.size() * kFolds.size(), kPatchesPerShot, kAccurateInputs);
  RETURN_IF_ERROR(workers.Try("Joining the members", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    const int part = parts.of_pair[pair];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
    Shot shot = MakeShot(model, pair, frame);
    const Signature& signature = model.index.entries[EntryOf(pair)].signature;
    const cv::Mat1f& decoded = sights[pair].log_depth;
    for (const Fold fold : {StrictestFold(model.index), Fold::kPairLeftOut}) {
      const Fusion fusion =
          Fuse(model.coarse_depths,
               SimilarByBackbone(model, signature, {HoldoutOf(model.index, pair, fold)}));
      const Members members = AskMembers(stacks[part], shot.cues, signature, fusion);
      table.Fill(i * kFolds.size() + shot.variant, part, shot, AccurateInputs(members, decoded),
                 shot.truth - AtPatches(decoded));
      ++shot.variant;  // For other patches.
    }
    return absl::OkStatus();
  }));
  workers.Run("Learning to join them", stacks.size(), [&](int left_out) {
    stacks[left_out].accurate_combiner = table.FitWithout(left_out, kCombiner);
  });
  return absl::OkStatus();
}

}  // namespace fathom
