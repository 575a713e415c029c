#include "trainer/train.h"

#include <cmath>

#include "engine/io/tensors/cache_file.h"
#include "engine/model/validate.h"
#include "trainer/fit/cluster.h"
#include "trainer/fit/describe_pairs.h"
#include "trainer/fit/fit_accurate.h"
#include "trainer/fit/fit_stack.h"
#include "trainer/fit/scenes.h"
#include "trainer/fit/tune.h"
#include "trainer/ingest/read_datasets.h"
#include "trainer/publish/manifest.h"
#include "trainer/validate/calibrate.h"
#include "trainer/validate/mean_depth.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

void FitTransfer(const TrainingSet& set, const Workers& workers, ModelParameters& model) {
  Index& index = model.index;
  index.scene_of_pair = LabelledScenes(set);
  const auto organise = [&] {
    Cluster(index, ClusterCount(index.entries.size()), workers);
    SetHubness(index, workers);
  };
  organise();  // The first clustering uses equal weights, since none have been tuned yet.
  const ErrorSurface mean_error = MeanErrorSurface(model, workers);
  // Move the weights only half-way to the best ones, so that the search still uses every descriptor
  // that a query might favour.
  const DescriptorWeights best = BestParameters(mean_error).weights;
  for (int i = 0; i < kDescriptorCount; ++i) index.weights[i] = (best[i] + kEqualWeights[i]) / 2;
  organise();
  index.scene_of_pair = FindScenes(set, model, workers);
  FitRevisitGate(index, workers);
  TunePairs(model, mean_error, workers);
}

constexpr std::string_view kTokensFolder = "tokens";
constexpr std::string_view kWarmStartFile = "head-start";

// Held-out estimation uses these in place of the networks that learned from every pair.
struct LeftOut {
  std::vector<Stack> stacks;
  std::vector<Decoder> tuned;  // These are FitDecoders()'s results.
  Decodings decodings;
};

// `tokens` is null if the model has no backbone, and `start` is null without a warm start.
absl::StatusOr<LeftOut> FitNetworks(const TrainingSet& set, const Folds& folds,
                                    const TrainOptions& options, TokenCache* tokens,
                                    const WarmStart* start, ModelParameters& model) {
  LeftOut left_out;
  if (set.pairs.size() < kMinPairsToStack) return left_out;
  const Workers& workers = options.workers;
  ASSIGN_OR_RETURN(left_out.stacks, FitStacks(set, model, folds, {.start = start}, workers));
  if (tokens != nullptr) {
    const Foundation& foundation = options.foundation;
    const std::vector<bool> unseen = FindUnseen(foundation, model);
    const DecoderSources sources{
        .tokens = *tokens,
        .foundation = foundation,
        .unseen = unseen,
        .tunable = foundation.frozen ? std::vector(unseen.size(), false) : unseen,
        .start = start};
    ASSIGN_OR_RETURN(left_out.tuned, FitDecoders(set, model, folds, sources, workers));
    ASSIGN_OR_RETURN(left_out.decodings,
                     FitPretrained(set, folds, sources, left_out.tuned, workers, model));
    RETURN_IF_ERROR(FitAccurateCombiners(set, model, folds, sources, left_out.decodings, workers,
                                         left_out.stacks));
  }
  model.stack = std::move(left_out.stacks.back());
  left_out.stacks.pop_back();
  return left_out;
}

TrainedParameters TrainedParametersOf(const ModelParameters& model, LeftOut left_out,
                                      const std::string& scores) {
  TrainedParameters trained{.embedding = model.embedding,
                            .stacks = std::move(left_out.stacks),
                            .decoders = std::move(left_out.tuned),
                            .gaussians = model.gaussians,
                            .levels = model.pretrained.levels,
                            .calibrations = model.calibrations,
                            .scores = {scores.begin(), scores.end()}};
  for (Stack& stack : trained.stacks) stack.adaptations = std::vector<Adaptation>();
  trained.stacks.push_back(model.stack);
  trained.stacks.back().adaptations.clear();
  return trained;
}

// Removes deleted pairs from the cache, and saves `trained` as the next warm start. `trained` is
// null except after a full training, so that one fine-tuning never builds on another.
void UpdateCache(const TrainOptions& options, const TrainingSet& set, const ModelParameters& model,
                 const Folds& folds, const TokenCache* tokens, const TrainedParameters* trained) {
  tokens != nullptr ? tokens->DropUnused() : TokenCache::DropAll(options.cache / kTokensFolder);
  if (trained == nullptr) return;
  const fs::path file = options.cache / kWarmStartFile;
  DeleteCacheFile(file);
  if (model.stack.empty()) return;
  if (std::error_code absent; fs::exists(fs::symlink_status(file, absent))) {
    options.ingest.warn(file.string() +
                        " is not Fathom's to replace, so the next training starts afresh");
  } else {
    SaveWarmStart(file, set, model, folds, *trained);
  }
}

void RecordDepths(const TrainingSet& set, ModelParameters& model) {
  model.mean_depths.resize(set.folders.size(), kCoarseGrid.cells());
  model.log_depth_range = {std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  auto& [nearest, farthest] = model.log_depth_range;
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    model.mean_depths.row(dataset) = Flat(MeanDepth(model, set.PairsOf(dataset)).Without({}));
    const DepthRange range = set.RangeOf(dataset);
    nearest = std::min(nearest, std::log(range.min_m));
    farthest = std::max(farthest, std::log(range.max_m));
  }
}

// Builds the searchable database, and splits its scenes into folds. If the scenes no longer fit the
// warm start's folds, `start` is reset, and the result is exactly that of a full training.
absl::StatusOr<Folds> BuildDatabase(const TrainingSet& set, const Workers& workers,
                                    std::optional<WarmStart>& start, ModelParameters& model) {
  if (start) {
    RETURN_IF_ERROR(IndexPairs(set, &start->trained.embedding, workers, model));
    FitTransfer(set, workers, model);
    if (const std::optional<Folds> folds = ExtendFolds(*start, model.index.scene_of_pair))
      return *folds;
    start.reset();
  }
  RETURN_IF_ERROR(IndexPairs(set, nullptr, workers, model));
  FitTransfer(set, workers, model);
  return SplitIntoFolds(model.index.scene_of_pair);
}

// Copies the warm start's calibration into `model`, and returns its scores. On unchanged data,
// calibrating again would give the same results.
Json ReuseCalibration(const TrainedParameters& trained, ModelParameters& model) {
  model.gaussians = trained.gaussians;
  model.pretrained.levels = trained.levels;
  model.calibrations = trained.calibrations;
  return Json::parse(trained.scores);
}

}  // namespace

absl::StatusOr<Model> Train(const TrainOptions& options) {
  const Workers& workers = options.workers;
  const auto parameters = std::make_shared<ModelParameters>();
  ModelParameters& model = *parameters;
  ASSIGN_OR_RETURN(const TrainingSet set, ReadDatasets(options.ingest, workers, model));
  const auto in_cache = [&](std::string_view name) {
    return options.cache.empty() ? fs::path() : options.cache / name;
  };
  std::unique_ptr<TokenCache> tokens;
  if (options.foundation.backbone != nullptr && set.pairs.size() >= kMinPairsToStack) {
    LayFoundation(options.foundation, model);
    tokens = std::make_unique<TokenCache>(*options.foundation.backbone, in_cache(kTokensFolder));
  }

  std::optional<WarmStart> found =
      options.afresh ? std::nullopt : FindWarmStart(in_cache(kWarmStartFile), set, model);
  ASSIGN_OR_RETURN(const Folds folds, BuildDatabase(set, workers, found, model));
  const WarmStart* start = found ? &*found : nullptr;
  RecordDepths(set, model);
  ASSIGN_OR_RETURN(LeftOut without, FitNetworks(set, folds, options, tokens.get(), start, model));
  const HeldOutEstimator held_out{set,
                                  model,
                                  folds,
                                  without.stacks,
                                  without.decodings,
                                  tokens.get(),
                                  options.foundation.starter.get()};
  ASSIGN_OR_RETURN(const Json scores, IsUnchanged(start) ? ReuseCalibration(start->trained, model)
                                                         : Calibrate(held_out, workers, model));

  RETURN_IF_ERROR(Validate(model));
  Model finished{parameters, MakeManifest(set, model, scores, without.decodings, start)};
  const TrainedParameters trained = TrainedParametersOf(model, std::move(without), scores.dump());
  RETURN_IF_ERROR(options.publish(finished));
  if (!options.cache.empty())
    UpdateCache(options, set, model, folds, tokens.get(), start == nullptr ? &trained : nullptr);
  return finished;
}

}  // namespace fathom
