#include "trainer/train.h"

#include <cmath>

#include <absl/strings/str_format.h>

#include "engine/model/validate.h"
#include "trainer/cluster.h"
#include "trainer/cross_validate.h"
#include "trainer/folds.h"
#include "trainer/ingest.h"
#include "trainer/scenes.h"
#include "trainer/tune.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

double Rounded(float value) { return std::round(value * 1e4) / 1e4; }

absl::Status CheckDataset(const TrainingSet& set, int dataset, int listed) {
  const std::string folder = set.folders[dataset];
  const int readable = set.PairsOf(dataset).size();
  if (2 * readable < listed) {
    return absl::InvalidArgumentError(
        absl::StrCat(folder, ": only ", readable, " of its ", listed, " pairs can be read"));
  }
  const DepthRange range = set.RangeOf(dataset);
  if (range.median_m < 0.02 || range.median_m > 400) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s: its depth reads as %g to %g m, with a median of %g, which is unlikely to be metres; "
        "give the units of its depth files with --depth-scale",
        folder, range.min_m, range.max_m, range.median_m));
  }
  return absl::OkStatus();
}

// Returns how many pairs or files were left out.
absl::StatusOr<int> ReadDatasets(const TrainOptions& options, TrainingSet& set, Model& model) {
  int left_out = 0;
  const auto report = [&](const std::vector<std::string>& problems) {
    for (const std::string& problem : problems) options.report_left_out(problem);
    left_out += problems.size();
  };
  std::vector<int> listed;
  for (const fs::path& folder : set.folders) {
    ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
    report(dataset.problems);
    for (const PairFiles& files : dataset.pairs) {
      set.pairs.push_back({files, static_cast<int>(listed.size())});
    }
    listed.push_back(dataset.pairs.size());
  }
  report(ReadPairs(set, options.workers, model));
  if (options.strict && left_out > 0) {
    return absl::InvalidArgumentError(absl::StrCat("unreadable or unmatched pairs: ", left_out));
  }
  for (int i = 0; i < listed.size(); ++i) RETURN_IF_ERROR(CheckDataset(set, i, listed[i]));
  return left_out;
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

Json Notes(const Index& index, int left_out) {
  Json notes = Json::array();
  if (left_out > 0)
    notes.push_back(absl::StrCat("left out as unreadable or unmatched: ", left_out));
  if (!IsPossible(index, Fold::kPairLeftOut)) {
    notes.push_back("one pair is too few to tune or score, so the model uses default settings");
  } else if (!IsPossible(index, Fold::kSceneLeftOut)) {
    notes.push_back("every pair shows one place, so nothing measures the model in a new one");
  }
  return notes;
}

absl::StatusOr<Json> DescribeDataset(const TrainingSet& set, int dataset, const Model& model,
                                     const Workers& workers) {
  ASSIGN_OR_RETURN(const Json scores, CrossValidate(set, dataset, model, workers));
  const fs::path folder = fs::canonical(set.folders[dataset]);
  const DepthRange range = set.RangeOf(dataset);
  return Json{{"name", (folder.parent_path().filename() / folder.filename()).string()},
              {"pairs", set.PairsOf(dataset).size()},
              {"depth_m",
               {{"min", Rounded(range.min_m)},
                {"median", Rounded(range.median_m)},
                {"max", Rounded(range.max_m)}}},
              {"cross_validation", scores}};
}

Json Settings(const TrainingSet& set, const Index& index) {
  Json settings = {{"depth_scale", set.depth_units_per_metre},
                   {"revisit_margin", Rounded(index.revisit_margin)}};
  for (int i = 0; i < kDescriptorCount; ++i) {
    settings["search_weights"][kDescriptors[i].name] = Rounded(index.weights[i]);
  }
  return settings;
}

}  // namespace

absl::StatusOr<Model> Train(const TrainOptions& options) {
  Model model;
  TrainingSet set{.folders = options.datasets,
                  .depth_units_per_metre = options.depth_units_per_metre};
  ASSIGN_OR_RETURN(const int left_out, ReadDatasets(options, set, model));
  RETURN_IF_ERROR(DescribePairs(set, options.workers, model));
  FitTransfer(set, options.workers, model);
  RETURN_IF_ERROR(Validate(model));

  Json manifest = {{"pairs", set.pairs.size()},
                   {"scenes", SceneCount(model.index)},
                   {"clusters", model.index.centroids.size()},
                   {"settings", Settings(set, model.index)},
                   {"notes", Notes(model.index, left_out)}};
  for (int dataset = 0; dataset < set.folders.size(); ++dataset) {
    ASSIGN_OR_RETURN(manifest["data"][dataset],
                     DescribeDataset(set, dataset, model, options.workers));
  }
  model.manifest = manifest.dump(-1, ' ', false, Json::error_handler_t::replace);
  return model;
}

}  // namespace fathom
