#include "trainer/train.h"

#include <cmath>

#include "engine/model/cache_file.h"
#include "engine/model/validate.h"
#include "trainer/calibrate.h"
#include "trainer/cluster.h"
#include "trainer/describe_pairs.h"
#include "trainer/fit_accurate.h"
#include "trainer/fit_stack.h"
#include "trainer/ingest.h"
#include "trainer/manifest.h"
#include "trainer/mean_depth.h"
#include "trainer/scenes.h"
#include "trainer/tune.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

void FitTransfer(const TrainingSet& set, const Workers& workers, Model& model) {
  Index& index = model.index;
  index.scene_of_pair = LabelledScenes(set);
  const auto organise = [&] {
    Cluster(index, ClusterCount(index.entries.size()), workers);
    SetHandicaps(index, workers);
  };
  organise();  // Under equal weights, until better ones are known.
  const ErrorSurface mean_error = MeanErrorSurface(model, workers);
  // Half-way to the best weights, so that the search is blind to no descriptor that a query
  // favours.
  const DescriptorWeights best = BestParameters(mean_error).weights;
  for (int i = 0; i < kDescriptorCount; ++i) index.weights[i] = (best[i] + kEqualWeights[i]) / 2;
  organise();
  index.scene_of_pair = FindScenes(set, model, workers);
  FitRevisitGate(index, workers);
  TunePairs(model, mean_error, workers);
}

constexpr std::string_view kTokensFolder = "tokens";
constexpr std::string_view kHeadStartFile = "head-start";

// What rehearsals use in place of the parts of the model that learned from every pair.
struct LeftOut {
  std::vector<Stack> stacks;
  std::vector<Sight> sights;
};

// `tokens` is null if the model has no backbone, and `start` may be.
absl::StatusOr<LeftOut> FitNetworks(const TrainingSet& set, const Parts& parts,
                                    const TrainOptions& options, TokenCache* tokens,
                                    const HeadStart* start, Model& model) {
  LeftOut left_out;
  if (set.pairs.size() < kLeastPairsToStack) return left_out;
  const Workers& workers = options.workers;
  ASSIGN_OR_RETURN(left_out.stacks, FitStacks(set, model, parts, {.start = start}, workers));
  if (tokens != nullptr) {
    ASSIGN_OR_RETURN(left_out.sights,
                     FitPretrained(set, parts, {*tokens, options.lessons, start}, workers, model));
    RETURN_IF_ERROR(
        FitAccurateCombiners(set, model, parts, left_out.sights, workers, left_out.stacks));
  }
  model.stack = std::move(left_out.stacks.back());
  left_out.stacks.pop_back();
  return left_out;
}

Learned WhatWasLearned(const Model& model, LeftOut left_out) {
  Learned learned{model.embedding, std::move(left_out.stacks), model.pretrained.decoders,
                  model.populations};
  for (Stack& stack : learned.stacks) stack.adaptations = std::vector<Adaptation>();
  learned.stacks.push_back(model.stack);
  learned.stacks.back().adaptations.clear();
  return learned;
}

// Leaves nothing in the cache of a pair that has gone. Only a full training has `learned` to keep,
// so that the short ones after it do not pile up.
void UpdateCache(const TrainOptions& options, const TrainingSet& set, const Model& model,
                 const Parts& parts, const TokenCache* tokens, const Learned* learned) {
  tokens != nullptr ? tokens->DropUnused() : TokenCache::DropAll(options.cache / kTokensFolder);
  if (learned == nullptr) return;
  const fs::path file = options.cache / kHeadStartFile;
  Forget(file);
  if (model.stack.empty()) return;
  if (std::error_code absent; fs::exists(fs::symlink_status(file, absent))) {
    options.warn(file.string() + " is not Fathom's to replace, so the next training starts afresh");
  } else {
    KeepHeadStart(file, set, model, parts, *learned);
  }
}

void RecordDepths(const TrainingSet& set, Model& model) {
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

}  // namespace

absl::StatusOr<Model> Train(const TrainOptions& options) {
  Model model;
  ASSIGN_OR_RETURN(const TrainingSet set, ReadDatasets(options, model));
  const Workers& workers = options.workers;
  const auto in_cache = [&](std::string_view name) {
    return options.cache.empty() ? fs::path() : options.cache / name;
  };
  std::unique_ptr<TokenCache> tokens;
  if (options.backbone != nullptr && set.pairs.size() >= kLeastPairsToStack) {
    model.pretrained.backbone = options.backbone;
    tokens = std::make_unique<TokenCache>(*options.backbone, in_cache(kTokensFolder));
  }
  const std::optional<HeadStart> found =
      options.afresh ? std::nullopt : FindHeadStart(in_cache(kHeadStartFile), set, model);
  const HeadStart* start = found ? &*found : nullptr;

  ASSIGN_OR_RETURN(model.embedding, start ? start->learned.embedding : FitEmbedding(set, workers));
  RETURN_IF_ERROR(IndexPairs(set, workers, model));
  FitTransfer(set, workers, model);
  RecordDepths(set, model);

  const std::vector<int32_t>& scenes = model.index.scene_of_pair;
  const std::optional<Parts> extended =
      start != nullptr ? ExtendParts(*start, scenes) : std::nullopt;
  if (!extended) start = nullptr;
  const Parts parts = extended ? *extended : Divide(scenes);
  ASSIGN_OR_RETURN(LeftOut without, FitNetworks(set, parts, options, tokens.get(), start, model));
  ASSIGN_OR_RETURN(
      const std::vector<Json> scores,
      Calibrate({set, model, parts, without.stacks, without.sights, tokens.get()}, workers, model));

  const Learned learned = WhatWasLearned(model, std::move(without));
  if (std::vector<Decoder>& decoders = model.pretrained.decoders; decoders.size() > parts.count) {
    decoders.erase(decoders.begin(), decoders.end() - 1);  // Each of the others lacks a place.
  }
  RETURN_IF_ERROR(Validate(model));
  model.manifest = MakeManifest(set, model, scores, start);
  RETURN_IF_ERROR(options.publish(model));
  if (!options.cache.empty())
    UpdateCache(options, set, model, parts, tokens.get(), start == nullptr ? &learned : nullptr);
  return model;
}

}  // namespace fathom
