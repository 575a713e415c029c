#include "trainer/fit/fit_accurate.h"

#include <cmath>

#include "engine/dataset/scores.h"
#include "trainer/fit/clearly_best.h"
#include "trainer/fit/cluster.h"
#include "trainer/fit/example_table.h"
#include "trainer/fit/tune.h"
#include "trainer/ingest/holdout.h"
#include "trainer/optimise/fit_decoder.h"
#include "trainer/optimise/fit_projection.h"

namespace fathom {
namespace {

constexpr int kMaxPairs = 1000;
constexpr int kPatchesPerSample = 64;
// The combiner is small and strongly regularised, because the decoder leaves little error to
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

std::vector<int> SampleTunable(const DecoderSources& sources, int max_count) {
  return EvenSampleIf(sources.tunable.size(), max_count,
                      [&](int pair) { return sources.tunable[pair]; });
}

// The general decoder gives metres for the starter's lens, but a request is corrected relative to
// the model's own lenses. So this moves the decoder to those, as the starter would for one image.
void FitToLens(const ModelParameters& starter, ModelParameters& model) {
  double log_zooms = 0;
  int known = 0;
  for (const Camera& camera : model.cameras) {
    if (!camera.known()) continue;
    log_zooms += std::log(camera.focal_length / starter.cameras[0].focal_length);
    ++known;
  }
  if (2 * known < model.cameras.size()) return;
  ShiftLogDepth(starter.CalibrationOf(Method::kAccurate).zoom_response * log_zooms / known,
                model.pretrained.general);
}

// Returns how far to move from the general decoder to the fine-tuned one, from 0 to 1.
absl::StatusOr<float> ChooseShare(const TrainingSet& set, const ModelParameters& model,
                                  const Folds& folds, const DecoderSources& sources,
                                  const std::vector<Decoder>& tuned, const Workers& workers) {
  constexpr std::array kShares = {0.0f, 0.25f, 0.5f, 0.75f, 1.0f};
  const Pretrained& pretrained = model.pretrained;
  if (pretrained.general.empty()) return 1;
  const std::vector<int> pairs = SampleTunable(sources, 300);
  if (pairs.empty()) return 0;
  std::vector<std::array<Decoder, kShares.size()>> blends(folds.count);
  for (int fold = 0; fold < folds.count; ++fold) {
    for (int trial = 0; trial < kShares.size(); ++trial)
      blends[fold][trial] = Interpolate(pretrained.general, tuned[fold], kShares[trial]);
  }
  Matrix errors(pairs.size(), kShares.size());
  RETURN_IF_ERROR(workers.Try("Weighing the starter", pairs.size(), [&](int i) -> absl::Status {
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pairs[i], kSharpSize));
    const cv::Mat3b& image = frame.image.pixels;
    const Tokens tokens =
        sources.tokens.Run(image, pretrained.GridFor(frame.image.size(), Quality::kMedium))
            .Unpack();
    const cv::Mat1f truth_m = ToMetres(Unpack(model.views.held[pairs[i]].depth));
    for (int trial = 0; trial < kShares.size(); ++trial) {
      const Decoder& decoder = blends[folds.of_pair[pairs[i]]][trial];
      ASSIGN_OR_RETURN(const Scores scores,
                       Score(ToMetres(DecodeMatte(tokens, decoder, image).log_depth), truth_m));
      errors(i, trial) = scores.abs_rel;
    }
    return absl::OkStatus();
  }));
  return kShares[ClearlyBest(errors, pairs, model.index.scene_of_pair)];
}

// Holds one estimate's inputs to the combiner, and the correction that each patch needs.
struct Residuals {
  Matrix inputs;
  Eigen::VectorXf wanted;

  float AbsRelAfter(const Eigen::VectorXf& correction) const {
    const Eigen::ArrayXf errors = (correction - wanted).array().expm1().abs();
    return errors.isNaN().select(0, errors).sum() / std::max<int>((!errors.isNaN()).count(), 1);
  }
};

}  // namespace

void LayFoundation(const Foundation& foundation, ModelParameters& model) {
  model.pretrained = {.backbone = foundation.backbone, .general = foundation.decoder};
  if (foundation.starter != nullptr) FitToLens(*foundation.starter, model);
  for (int i = 0; i < kQualityTokens.size(); ++i) {
    QualityLevel& level = model.pretrained.levels[i];
    level.max_tokens = kQualityTokens[i];
    if (foundation.starter != nullptr)
      level.general_gaussians = foundation.starter->pretrained.levels[i].gaussians;
  }
}

absl::StatusOr<Decodings> FitPretrained(const TrainingSet& set, const Folds& folds,
                                        const DecoderSources& sources,
                                        const std::vector<Decoder>& tuned, const Workers& workers,
                                        ModelParameters& model) {
  Pretrained& pretrained = model.pretrained;
  Decodings decodings{.unseen = sources.unseen, .decoders = tuned};
  ASSIGN_OR_RETURN(decodings.share, ChooseShare(set, model, folds, sources, tuned, workers));
  for (Decoder& decoder : decodings.decoders) {
    if (decodings.share < 1) decoder = Interpolate(pretrained.general, decoder, decodings.share);
  }
  pretrained.decoder = decodings.decoders.back();
  RETURN_IF_ERROR(DecodeOutOfFold(set, pretrained, folds, sources.foundation.starter.get(),
                                  sources.tokens, workers, decodings));
  IndexDescriptors(decodings.At(Quality::kMedium), model);
  pretrained.retrieval = TuneBackbone(model, workers);
  return decodings;
}

absl::Status FitAccurateCombiners(const TrainingSet& set, const ModelParameters& model,
                                  const Folds& folds, const DecoderSources& sources,
                                  const Decodings& decodings, const Workers& workers,
                                  std::vector<Stack>& stacks) {
  const std::vector<int> pairs = SampleTunable(sources, kMaxPairs);
  const auto in_first_fold = [&](int pair) {
    return folds.of_pair[pair] == folds.of_pair[pairs[0]];
  };
  if (std::ranges::all_of(pairs, in_first_fold)) return absl::OkStatus();
  std::vector<std::array<Residuals, kHoldoutKinds.size()>> residuals(pairs.size());
  ExampleTable table(pairs.size() * kHoldoutKinds.size(), kPatchesPerSample, kAccurateInputs);
  RETURN_IF_ERROR(workers.Try("Running the members", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    const int fold = folds.of_pair[pair];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair));
    AugmentedSample sample = MakeAugmentedSample(model, pair, frame);
    const Signature& signature = model.index.entries[EntryOf(pair)].signature;
    const cv::Mat1f& decoded = decodings.At(Quality::kMedium)[pair].log_depth;
    for (const HoldoutKind kind : {StrictestHoldout(model.index), HoldoutKind::kPairLeftOut}) {
      const TransferParameters& retrieval = model.pretrained.retrieval;
      const SearchResult found =
          Search(model.index, signature,
                 {.holdout = HoldoutOf(model.index, pair, kind), .weights = retrieval.weights});
      const Fusion fusion =
          Fuse(model.coarse_depths, ChooseNeighbours(retrieval, found.candidates));
      const Level0 level0 = PredictLevel0(stacks[fold], sample.cues, signature, fusion);
      const auto& [inputs, wanted] = residuals[i][sample.variant] = {
          AccurateInputs(level0, decoded), sample.truth - AtPatches(decoded)};
      table.Fill(i * kHoldoutKinds.size() + sample.variant, fold, sample, inputs, wanted);
      ++sample.variant;  // The next fold kind then samples different patches.
    }
    return absl::OkStatus();
  }));
  workers.Run("Fitting the combiner", stacks.size(), [&](int left_out) {
    stacks[left_out].accurate_combiner = table.FitWithout(left_out, kCombiner);
  });

  Matrix errors = Matrix::Zero(pairs.size(), 2);
  for (int i = 0; i < pairs.size(); ++i) {
    const Network& combiner = stacks[folds.of_pair[pairs[i]]].accurate_combiner;
    for (const Residuals& estimate : residuals[i]) {
      errors(i, 0) += estimate.AbsRelAfter(Eigen::VectorXf::Zero(estimate.wanted.size()));
      errors(i, 1) += estimate.AbsRelAfter(combiner.Predict(estimate.inputs));
    }
  }
  if (ClearlyBest(errors, pairs, model.index.scene_of_pair) == 0) {
    for (Stack& stack : stacks) stack.accurate_combiner = {};
  }
  return absl::OkStatus();
}

}  // namespace fathom
