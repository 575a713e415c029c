#include "trainer/fit/fit_decoders.h"

#include <algorithm>
#include <set>

#include "engine/simd/resize.h"
#include "trainer/fit/targets.h"
#include "trainer/ingest/augment.h"
#include "trainer/optimise/fit_decoder.h"
#include "trainer/optimise/fit_network.h"

namespace fathom {
namespace {

// This limit bounds time and memory. It allows 1.2 GB of tokens from a backbone of width 384.
constexpr int kMaxSamples = 3200;
constexpr int kUsualWidth = 384;
constexpr int kMaxVariants = 8;
// Added pairs are oversampled in a warm start, so that they catch up with the earlier pairs.
constexpr int kCopiesOfAdded = 3;
constexpr int kWarmStartSpeedUp = 8;

// One decoder serves every quality. The unchanged image is at kMedium, as validation needs it, and
// the other variants take these in turn. kHigh is rare, because it costs the most.
constexpr std::array kQualityCycle = {Quality::kLow,    Quality::kMedium, Quality::kHigh,
                                      Quality::kMedium, Quality::kLow,    Quality::kMedium,
                                      Quality::kLow};

// Returns how scale-invariant the loss should be for these pairs. Where all scenes have about the
// same scale, as in driving data, an image's mean error comes from a few objects, and discounting
// it would only shift the depth of the road.
float ScaleInvariance(const ModelParameters& model, const std::vector<int>& pairs) {
  const Eigen::ArrayXf scales = Eigen::ArrayXf::NullaryExpr(
      pairs.size(), [&](int i) { return model.coarse_depths[pairs[i]].mean; });
  const float spread = std::sqrt((scales - scales.mean()).square().mean());
  return std::clamp(4 * (spread - 0.12f), 0.0f, 0.7f);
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

struct Example {
  TokenSample sample;
  int pair = 0;
};

absl::StatusOr<std::vector<Example>> MakeExamples(const TrainingSet& set,
                                                  const ModelParameters& model, const Folds& folds,
                                                  const DecoderSources& sources,
                                                  const Workers& workers) {
  const Pretrained& pretrained = model.pretrained;
  const Decoder& general = pretrained.general;
  const int affordable = kMaxSamples * kUsualWidth / pretrained.backbone->width();
  std::vector<int> pairs = SamplePairs(set, folds, affordable / 2);
  if (!general.empty()) std::erase_if(pairs, [&](int pair) { return !sources.tunable[pair]; });
  if (pairs.empty()) return std::vector<Example>();
  const int variants = std::clamp<int>(affordable / pairs.size(), 2, kMaxVariants);
  std::vector<float> invariance(set.folders.size());
  for (int dataset = 0; dataset < set.folders.size(); ++dataset)
    invariance[dataset] = ScaleInvariance(model, set.PairsOf(dataset));

  std::vector<Example> examples(pairs.size() * variants);
  RETURN_IF_ERROR(workers.Try("Running the backbone", pairs.size(), [&](int i) -> absl::Status {
    const int pair = pairs[i];
    ASSIGN_OR_RETURN(const Frame frame, set.ReadFrame(pair, kSharpSize));
    const Augmentation augmentation = StableAugmentationOf(model, pair);
    for (int variant = 0; variant < variants; ++variant) {
      const Quality quality =
          variant == 0 ? Quality::kMedium
                       : kQualityCycle[(augmentation.seed + variant) % kQualityCycle.size()];
      const Grid grid = pretrained.GridFor(frame.image.size(), quality);
      const AugmentedImage augmented =
          Augment(model, pair, frame, variant, augmentation,
                  {grid.size() * pretrained.backbone->patch_side(), grid.size() * kMatteSide});
      TokenSample sample{sources.tokens.Run(augmented.image, grid),
                         ResizeImage(augmented.image, augmented.log_depth.size())};
      cv::Mat1f guide;
      if (!general.empty())
        guide = DecodeMatte(sample.tokens.Unpack(), general, sample.colours).log_depth;
      sample.target = SensorTarget(augmented.log_depth, guide);
      sample.target.scale_invariance = invariance[set.pairs[pair].dataset];
      examples[i * variants + variant] = {std::move(sample), pair};
    }
    return absl::OkStatus();
  }));
  return examples;
}

Schedule ScheduleFor(int samples, const DecoderSources& sources) {
  // Weight decay would pull a fine-tuned decoder towards zero, and so away from what it knew.
  Schedule schedule = sources.foundation.decoder.empty()
                          ? Schedule{std::min(400 + 8 * samples, 16'000), kDecoderRate}
                          : Schedule{std::min(400 + 3 * samples, 5'000), 0.3f * kDecoderRate, 0};
  if (sources.start != nullptr) {
    schedule.draws /= kWarmStartSpeedUp;
    schedule.peak_rate *= kFineTuningRate;
  }
  return schedule;
}

}  // namespace

absl::StatusOr<std::vector<Decoder>> FitDecoders(const TrainingSet& set,
                                                 const ModelParameters& model, const Folds& folds,
                                                 const DecoderSources& sources,
                                                 const Workers& workers) {
  // The examples are made even if nothing will be trained, or else the cache would drop their
  // tokens.
  ASSIGN_OR_RETURN(const std::vector<Example> examples,
                   MakeExamples(set, model, folds, sources, workers));
  const WarmStart* start = sources.start;
  std::vector<Decoder> decoders = start != nullptr
                                      ? start->trained.decoders
                                      : std::vector(folds.count + 1, model.pretrained.general);
  if (IsUnchanged(start)) return decoders;

  // Decoders that were fine-tuned from one start can be averaged, which works as an ensemble does.
  const bool averaged = !model.pretrained.general.empty();
  workers.Run("Learning to decode", folds.count + !averaged, [&](int left_out) {
    std::vector<const TokenSample*> others;
    for (const auto& [sample, pair] : examples) {
      const int copies = start != nullptr && start->IsAdded(pair) ? kCopiesOfAdded : 1;
      if (folds.of_pair[pair] != left_out) others.insert(others.end(), copies, &sample);
    }
    if (others.empty()) return;
    Schedule schedule = ScheduleFor(others.size(), sources);
    // The last decoder often trains alone, after the others have finished.
    if (left_out == folds.count) schedule.threads = workers.threads;
    decoders[left_out] = FitDecoder(others, decoders[left_out], schedule);
  });
  for (int fold = 0; averaged && fold < folds.count; ++fold)
    decoders.back() = Interpolate(decoders.back(), decoders[fold], 1.0f / (fold + 1));
  return decoders;
}

}  // namespace fathom
