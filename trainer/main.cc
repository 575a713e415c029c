#include <iostream>

#include <nlohmann/json.hpp>

#include "engine/model/store.h"
#include "program/flags.h"
#include "program/run.h"
#include "program/score_table.h"
#include "trainer/train.h"

namespace fathom {
namespace {

absl::Status TrainAndPublish(TrainOptions options, const std::string& backbone,
                             const fs::path& store) {
  RETURN_IF_ERROR(PrepareStore(store));  // Before minutes are spent.
  size_t pairs = 0;
  for (const fs::path& folder : options.datasets) {
    ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
    pairs += dataset.pairs.size();
  }
  if (pairs >= kLeastPairsToStack) {
    ASSIGN_OR_RETURN(options.backbone, OpenBackbone(backbone, ShowDownload()));
  }
  ASSIGN_OR_RETURN(const Model model, Train(options));
  const std::string summary = DescribeManifest(nlohmann::ordered_json::parse(model.manifest));
  ASSIGN_OR_RETURN(const int64_t version, Publish(model, store));
  std::cout << summary << "\nPublished version " << version << " at "
            << VersionFolder(store, version).string() << "\n";
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  TrainOptions options{.workers = {.show_progress = true},
                       .report_left_out = [](std::string_view why) {
                         PrintProblem(absl::StrCat("Left out: ", why));
                       }};
  fs::path store;
  CLI::App app("Learns a depth model from RGBD pairs, and publishes it as a new version.",
               "fathom-train");
  app.footer("Example: fathom-train recordings/hall recordings/lab --out models");
  app.add_option("DATASET", options.datasets, "Folders with rgb/ and depth/, or with pairs.csv")
      ->required();
  app.add_option("--out", store, "The folder of model versions")->type_name("MODELS")->required();
  AddDepthScale(app, options.depth_units_per_metre, kDatasetScaleHelp);
  AddFov(app, options.fov_degrees);
  std::string backbone;
  AddBackbone(app, backbone, "The pretrained network for `accurate`");
  app.add_flag("--strict", options.strict, "Fail if any pair is unreadable or unmatched");
  app.add_option("--threads", options.workers.threads, "Default: one for each CPU")
      ->check(Between(1, 1024));
  return RunProgram(app, argc, argv, [&] { return TrainAndPublish(options, backbone, store); });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
