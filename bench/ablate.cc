// Repeats both papers' ablations. Each row scores a data set with one thing changed.
#include <atomic>
#include <iostream>

#include <absl/strings/str_format.h>

#include "common/flags.h"
#include "common/run.h"
#include "engine/dataset/scores.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/simd/resize.h"
#include "trainer/fit/cluster.h"
#include "trainer/fit/fit_stack.h"

namespace fathom {
namespace {

constexpr double kZoom = 1.5;

struct Flags {
  fs::path models;
  fs::path scored;
  fs::path trained;
  bool eigen_crop = false;
  std::optional<double> fov_degrees;
};

class Table {
 public:
  Table(std::vector<Pair> pairs, bool eigen_crop)
      : pairs_(std::move(pairs)), eigen_crop_(eigen_crop) {
    std::cout << "| | AbsRel | RMSE | δ1 | corr | compared |\n|---|---|---|---|---|---|\n";
  }

  void Row(std::string_view name, const ModelParameters& model, Method method,
           const Overrides& overrides = {}) const {
    std::vector<Scores> scores(pairs_.size());
    std::atomic<int64_t> comparisons = 0;
    ParallelFor(pairs_.size(), [&](int i) {
      const TracedEstimate estimate = EstimateFrame(model, pairs_[i].frame, {method}, overrides);
      scores[i] = Score(estimate.depth_m, pairs_[i].depth_m, eigen_crop_).value();
      comparisons += estimate.trace.comparisons;
    });
    const Scores mean = Average(scores);
    std::cout << absl::StrFormat("| %s | %.4f | %.3f | %.3f | %.3f | %.1f%% |\n", name,
                                 mean.abs_rel, mean.rmse, mean.delta1, mean.corr,
                                 100.0 * comparisons / pairs_.size() / model.index.entries.size());
  }

 private:
  std::vector<Pair> pairs_;
  bool eigen_crop_;
};

// Returns a centre crop of the pair, which simulates a longer focal length.
Pair Zoomed(const Pair& pair, double fov_degrees) {
  const auto middle = [](const cv::Mat& whole) {
    const cv::Point margin(whole.cols * (1 - 1 / kZoom) / 2, whole.rows * (1 - 1 / kZoom) / 2);
    return whole(cv::Rect(margin, cv::Point(whole.size()) - margin)).clone();
  };
  const cv::Mat3b image = DecodeImage(pair.image_file)->pixels;
  const Image zoomed{
      ResizeImage(middle(image), image.size()),
      Camera::FromFov(image.size(), FovDegrees(1 / kZoom, FocalPixels(1, fov_degrees)))};
  return {.frame = MakeFrame(zoomed), .depth_m = middle(pair.depth_m)};
}

void ScoreZoomed(const ModelParameters& model, std::vector<Pair> pairs, double fov_degrees) {
  for (Pair& pair : pairs) pair = Zoomed(pair, fov_degrees);
  const Table table(std::move(pairs), /*eigen_crop=*/false);  // The zoom already crops more.

  for (const Method method : MethodsOf(model)) {
    table.Row(absl::StrCat("`", Name(method), "`, zoomed"), model, method);
  }
}

void AblateStages(const Table& table, const ModelParameters& model) {
  for (const Method method : MethodsOf(model)) {
    table.Row(absl::StrCat("**`", Name(method), "`**"), model, method);
    table.Row("without refinement", model, method, {.refinement = false});
    if (method == Method::kStack) {
      table.Row("all images, not the 50 similar", model, method, {.adaptation = false});
    } else {
      table.Row("without registration", model, method, {.registration = false});
      table.Row("exhaustive search", model, method, {.search = {.exhaustive = true}});
    }
  }
}

void AblateRetrieval(const Table& table, const ModelParameters& model) {
  constexpr Method kMethod = Method::kTransfer;
  for (const Descriptor& descriptor : kDescriptors) {
    ModelParameters alone = model;
    alone.index.weights = OnlyDescriptor(descriptor.name);
    for (Entry& entry : alone.index.entries) entry.parameters.weights = alone.index.weights;
    table.Row(absl::StrCat("`transfer`, exhaustive, ", descriptor.name, " alone"), alone, kMethod,
              {.search = {.exhaustive = true}});
  }
  for (const int clusters : {10, 30, 100, 300}) {
    ModelParameters reclustered = model;
    Cluster(reclustered.index, clusters, {});
    table.Row(absl::StrCat("`transfer`, the nearest 5 of ", clusters, " clusters"), reclustered,
              kMethod, {.search = {.nearest_clusters = 5}});
  }
}

// Each row retrains the stack with at most mirroring as augmentation, which takes a tenth of the
// time.
absl::Status AblateNetworks(const Table& table, const ModelParameters& model,
                            const fs::path& folder) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
  TrainingSet set{.folders = {folder}};
  for (const PairFiles& files : dataset.pairs) set.pairs.push_back({files});
  if (set.pairs.size() != model.views.size())
    return absl::InvalidArgumentError("not the model's training set");
  std::vector<std::pair<std::string, StackOptions>> variations = {
      {"unmirrored", {.variants = 1}},
      {"mirrored", {.variants = 2}},
      {"mirrored, by Rprop", {.variants = 2, .optimiser = Optimiser::kRprop}},
      {"mirrored, one network", {.variants = 2, .without_level_0 = true}}};
  for (int cue = 0; cue < kPaperCues; ++cue) {
    variations.push_back(
        {absl::StrCat("mirrored, without ", kCues[cue].name), {.variants = 2, .without_cue = cue}});
  }
  for (const auto& [name, options] : variations) {
    ASSIGN_OR_RETURN(const std::vector<Stack> stacks,
                     FitStacks(set, model, SplitIntoFolds(model.index.scene_of_pair), options, {}));
    table.Row("`stack`, " + name, model, Method::kStack, {.stack = &stacks.back()});
    if (options.without_cue || options.without_level_0) continue;
    table.Row("`fast`, " + name, model, Method::kFast, {.stack = &stacks.back()});
  }
  return absl::OkStatus();
}

absl::Status Ablate(const Flags& flags) {
  ASSIGN_OR_RETURN(const Model stored, LoadVersion(flags.models, 1));
  const ModelParameters& model = *stored.parameters;
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(flags.scored));
  std::vector<Pair> pairs;
  for (const PairFiles& files : dataset.pairs) {
    ASSIGN_OR_RETURN(pairs.emplace_back(), ReadPair(files, {}));
  }
  if (flags.fov_degrees) {
    ScoreZoomed(model, std::move(pairs), *flags.fov_degrees);
    return absl::OkStatus();
  }
  const Table table(std::move(pairs), flags.eigen_crop);
  AblateStages(table, model);
  if (flags.trained.empty()) return absl::OkStatus();
  AblateRetrieval(table, model);
  return AblateNetworks(table, model, flags.trained);
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Scores a model with parts of the pipeline changed.", "fathom-ablate");
  app.add_option("DATASET", flags.scored)->required();
  app.add_option("--models", flags.models, "A store whose version 1 is used")->required();
  app.add_option("--trained-on", flags.trained,
                 "The model's data set, for the rows that train anew");
  app.add_option("--zoom-from", flags.fov_degrees,
                 "Only score crops, of images with this field of view");
  app.add_flag("--eigen-crop", flags.eigen_crop);
  return RunProgram(app, argc, argv, [&] { return Ablate(flags); });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
