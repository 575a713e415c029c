// What each part of the pipeline adds: scores on a data set, with one thing changed in each row.
#include <atomic>
#include <iostream>

#include <absl/strings/str_format.h>

#include "engine/base/parallel.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "program/flags.h"
#include "program/run.h"

namespace fathom {
namespace {

class Table {
 public:
  Table(std::vector<Pair> pairs, bool eigen_crop)
      : pairs_(std::move(pairs)), eigen_crop_(eigen_crop) {
    std::cout << "| | AbsRel | RMSE | δ1 | corr | compared | registered "
                 "|\n|---|---|---|---|---|---|---|\n";
  }

  void Row(std::string_view name, const Model& model, const EstimateOptions& options) const {
    std::vector<Scores> scores(pairs_.size());
    std::atomic<int64_t> comparisons = 0;
    std::atomic<int> registered = 0;
    ParallelFor(pairs_.size(), [&](int i) {
      const Estimate estimate = EstimateDepth(model, pairs_[i].image_file, options).value();
      scores[i] = Score(estimate.depth_m, pairs_[i].depth_m, eigen_crop_).value();
      comparisons += estimate.comparisons;
      registered += estimate.registered_views > 0;
    });
    const Scores mean = Average(scores);
    std::cout << absl::StrFormat("| %s | %.4f | %.3f | %.3f | %.4f | %.1f%% | %d |\n", name,
                                 mean.abs_rel, mean.rmse, mean.delta1, mean.corr,
                                 100.0 * comparisons / pairs_.size() / model.index.entries.size(),
                                 registered.load());
  }

 private:
  std::vector<Pair> pairs_;
  bool eigen_crop_;
};

void AblateTransfer(const Table& table, const Model& model) {
  constexpr Method kMethod = Method::kTransfer;
  table.Row("`transfer`", model, {.method = kMethod});
  table.Row("without registration", model, {.method = kMethod, .registration = false});
  table.Row("without refinement", model, {.method = kMethod, .refinement = false});
  table.Row("exhaustive search", model, {.method = kMethod, .search = {.exhaustive = true}});
  for (int i = 0; i < kDescriptorCount; ++i) {
    Model alone = model;
    alone.index.weights = {};
    alone.index.weights[i] = 1;
    for (Entry& entry : alone.index.entries) entry.parameters.weights = alone.index.weights;
    table.Row(absl::StrCat("exhaustive, ", kDescriptors[i].name, " alone"), alone,
              {.method = kMethod, .search = {.exhaustive = true}});
  }
}

int Main(int argc, char** argv) {
  fs::path models;
  fs::path folder;
  bool eigen_crop = false;
  CLI::App app("Scores a model with parts of the pipeline changed.", "fathom-ablate");
  app.add_option("DATASET", folder)->required();
  app.add_option("--models", models, "A store whose version 1 is used")->required();
  app.add_flag("--eigen-crop", eigen_crop);
  return RunProgram(app, argc, argv, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Model model, LoadVersion(models, 1));
    ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
    std::vector<Pair> pairs;
    for (const PairFiles& files : dataset.pairs) {
      ASSIGN_OR_RETURN(pairs.emplace_back(), ReadPair(files, {}));
    }
    AblateTransfer(Table(std::move(pairs), eigen_crop), model);
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
