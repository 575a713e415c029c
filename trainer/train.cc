#include "trainer/train.h"

#include <cmath>
#include <set>

#include "engine/dataset/alignment.h"
#include "engine/model/validate.h"
#include "trainer/cluster.h"
#include "trainer/cross_validate.h"
#include "trainer/fit_accurate.h"
#include "trainer/fit_familiarity.h"
#include "trainer/fit_stack.h"
#include "trainer/fit_zoom.h"
#include "trainer/folds.h"
#include "trainer/ingest.h"
#include "trainer/mean_depth.h"
#include "trainer/scenes.h"
#include "trainer/tune.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

double Rounded(float value) { return std::round(value * 1e4) / 1e4; }

absl::Status CheckDataset(const TrainingSet& set, int dataset, int listed,
                          std::span<const std::string> problems) {
  const int readable = set.PairsOf(dataset).size();
  if (readable > 0 && 2 * readable >= listed) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(set.folders[dataset].string(), ": only ", readable, " of its ", listed,
                   " pairs can be used; the last problem was ", problems.back()));
}

// Returns how many pairs or files were left out.
absl::StatusOr<int> ReadDatasets(const TrainOptions& options, TrainingSet& set, Model& model) {
  std::vector<std::string> left_out;
  const auto report = [&](const std::vector<std::string>& problems) {
    for (const std::string& problem : problems) options.warn("Left out: " + problem);
    left_out.insert(left_out.end(), problems.begin(), problems.end());
  };
  std::vector<int> listed;
  std::set<std::pair<fs::path, std::optional<int>>> images;
  for (const fs::path& folder : set.folders) {
    ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder, Split::kTrain));
    std::ranges::for_each(dataset.notes, options.warn);
    report(dataset.problems);
    if (const auto misalignment = FindMisalignment(dataset, set.depth_units_per_metre)) {
      if (options.strict) return absl::InvalidArgumentError(*misalignment);
      options.warn(*misalignment);
    }
    for (const PairFiles& files : dataset.pairs) {
      // A second copy would be found as a perfect neighbour of the first, and flatter the scores.
      if (images.emplace(fs::weakly_canonical(files.image), files.record).second) {
        set.pairs.push_back({files, static_cast<int>(listed.size())});
      } else {
        report({files.Name() + ": listed twice"});
      }
    }
    listed.push_back(dataset.pairs.size());
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> unreadable,
                   ReadPairs(set, options.workers, model));
  report(unreadable);
  if (options.strict && !left_out.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("unreadable or unmatched pairs: ", left_out.size()));
  }
  for (int i = 0; i < listed.size(); ++i)
    RETURN_IF_ERROR(CheckDataset(set, i, listed[i], left_out));
  return left_out.size();
}

void FitTransfer(const TrainingSet& set, const Workers& workers, Model& model) {
  Index& index = model.index;
  index.scene_of_pair = LabelledScenes(set);
  const auto organise = [&] {
    Cluster(index, ClusterCount(index.entries.size()), workers);
    Link(index, workers);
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

// What rehearsals use in place of the parts of the model that learned from every pair.
struct LeftOut {
  std::vector<Stack> stacks;
  std::vector<Sight> sights;
};

absl::StatusOr<LeftOut> FitNetworks(const TrainingSet& set, const Parts& parts,
                                    const TrainOptions& options, Model& model) {
  LeftOut left_out;
  if (set.pairs.size() < kLeastPairsToStack) return left_out;
  const Workers& workers = options.workers;
  ASSIGN_OR_RETURN(left_out.stacks, FitStacks(set, model, parts, {}, workers));
  if (options.backbone != nullptr) {
    model.pretrained.backbone = options.backbone;
    ASSIGN_OR_RETURN(left_out.sights, FitPretrained(set, parts, options.lessons, workers, model));
    RETURN_IF_ERROR(
        FitAccurateCombiners(set, model, parts, left_out.sights, workers, left_out.stacks));
  }
  model.stack = std::move(left_out.stacks.back());
  left_out.stacks.pop_back();
  return left_out;
}

absl::Status FitFamiliarity(const Rehearsal& rehearsal, const Workers& workers, Model& model) {
  const auto cues = [&](int pair) -> absl::StatusOr<RowVector> {
    ASSIGN_OR_RETURN(const Frame frame, rehearsal.set.ReadFrame(pair));
    return PatchStatistics(MeasureCues(frame));
  };
  ASSIGN_OR_RETURN(model.populations, FitPopulations(rehearsal.set, model.index, cues, workers));
  if (rehearsal.sights.empty()) return absl::OkStatus();
  const auto descriptor = [&](int pair) { return rehearsal.sights[pair].descriptor; };
  ASSIGN_OR_RETURN(model.pretrained.populations,
                   FitPopulations(rehearsal.set, model.index, descriptor, workers));
  return absl::OkStatus();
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

// Returns each data set's cross-validated scores. `rehearsal` refers to `model`.
absl::StatusOr<std::vector<Json>> Calibrate(const Rehearsal& rehearsal, const Workers& workers,
                                            Model& model) {
  RETURN_IF_ERROR(FitFamiliarity(rehearsal, workers, model));
  if (!model.stack.empty()) {
    for (const Method method : MethodsOf(model)) {
      ASSIGN_OR_RETURN(model.CalibrationOf(method).zoom_response,
                       FitZoomResponse(rehearsal, method, workers));
      if (method < Method::kFast) continue;
      ASSIGN_OR_RETURN(model.CalibrationOf(method).trust, FitTrust(rehearsal, method, workers));
    }
  }
  ErrorsByMethod errors;
  std::vector<Json> scores(rehearsal.set.folders.size());
  for (int dataset = 0; dataset < scores.size(); ++dataset) {
    ASSIGN_OR_RETURN(scores[dataset], CrossValidate(rehearsal, dataset, workers, errors));
  }
  if (model.stack.empty()) return scores;
  for (const auto& [method, samples] : errors) {
    // Revisits that happened not to register say nothing of new places. But `stack` never
    // registers, so in a model of one place they are all that it has.
    const Fold fold = method == Method::kStack ? StrictestFold(model.index) : Fold::kSceneLeftOut;
    model.CalibrationOf(method).uncertainty = FitUncertainty(samples, fold, workers);
  }
  return scores;
}

Json Notes(const Model& model, int left_out) {
  const Index& index = model.index;
  Json notes = Json::array();
  if (left_out > 0)
    notes.push_back(absl::StrCat("left out as unreadable or unmatched: ", left_out));
  if (!IsPossible(index, Fold::kPairLeftOut)) {
    notes.push_back("one pair is too few to tune or score, so the model uses default settings");
  } else if (!IsPossible(index, Fold::kSceneLeftOut)) {
    notes.push_back(
        "every pair shows one place, so nothing measures the model in a new one, and the "
        "uncertainty of `stack` holds only for this one");
  }
  if (model.stack.empty()) {
    notes.push_back(
        absl::StrCat("`stack`, `fast` and `accurate` need ", kLeastPairsToStack, " pairs"));
  }
  if (model.populations.empty()) {
    notes.push_back("too few pairs to tell a familiar scene, so only a registered image is metric");
  }
  const auto& factors = model.CalibrationOf(MethodsOf(model).back()).uncertainty.factors;
  for (const bool registered : {false, true}) {
    if (factors[registered] > 0) continue;
    notes.push_back(absl::StrCat("too few examples to calibrate uncertainty in ",
                                 registered ? "revisited" : "new",
                                 " places, so it has a cautious default there"));
  }
  return notes;
}

Json DescribeDataset(const TrainingSet& set, int dataset, const Json& scores) {
  const DepthRange range = set.RangeOf(dataset);
  return Json{{"name", DatasetName(set.folders[dataset])},
              {"pairs", set.PairsOf(dataset).size()},
              {"depth_m",
               {{"min", Rounded(range.min_m)},
                {"median", Rounded(range.median_m)},
                {"max", Rounded(range.max_m)}}},
              {"cross_validation", scores}};
}

Json Settings(const TrainingSet& set, const Model& model) {
  const Index& index = model.index;
  Json settings = {{"depth_scale", set.depth_units_per_metre},
                   {"fov", set.fov_degrees},
                   {"revisit_margin", Rounded(index.revisit_margin)}};
  for (int i = 0; i < kOwnDescriptors; ++i) {
    settings["search_weights"][kDescriptors[i].name] = Rounded(index.weights[i]);
  }
  for (const Method method : MethodsOf(model)) {
    settings["zoom_response"][Name(method)] = Rounded(model.CalibrationOf(method).zoom_response);
  }
  if (const Pretrained& pretrained = model.pretrained; pretrained.backbone != nullptr) {
    settings["backbone"] = {
        {"sha256", pretrained.backbone->weights().source()},
        {"search_weight", Rounded(pretrained.retrieval.weights[kBackboneDescriptor])},
        {"k", pretrained.retrieval.k},
        {"boldness", pretrained.boldness}};
  }
  return settings;
}

}  // namespace

absl::StatusOr<Model> Train(const TrainOptions& options) {
  Model model;
  TrainingSet set{.folders = options.datasets,
                  .depth_units_per_metre = options.depth_units_per_metre,
                  .fov_degrees = options.fov_degrees};
  ASSIGN_OR_RETURN(const int left_out, ReadDatasets(options, set, model));
  RETURN_IF_ERROR(DescribePairs(set, options.workers, model));
  FitTransfer(set, options.workers, model);
  RecordDepths(set, model);
  const Parts parts = Divide(model.index.scene_of_pair);
  ASSIGN_OR_RETURN(const LeftOut without, FitNetworks(set, parts, options, model));
  ASSIGN_OR_RETURN(
      const std::vector<Json> scores,
      Calibrate({set, model, parts, without.stacks, without.sights}, options.workers, model));
  if (std::vector<Decoder>& decoders = model.pretrained.decoders; decoders.size() > parts.count) {
    decoders.erase(decoders.begin(), decoders.end() - 1);  // Each of the others lacks a place.
  }
  RETURN_IF_ERROR(Validate(model));

  Json manifest = {{"pairs", set.pairs.size()},
                   {"scenes", SceneCount(model.index)},
                   {"clusters", model.index.centroids.size()},
                   {"settings", Settings(set, model)},
                   {"notes", Notes(model, left_out)}};
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    manifest["data"][dataset] = DescribeDataset(set, dataset, scores[dataset]);
  }
  model.manifest = manifest.dump(-1, ' ', false, Json::error_handler_t::replace);
  return model;
}

}  // namespace fathom
