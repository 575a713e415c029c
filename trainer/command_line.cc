#include "trainer/command_line.h"

#include <iostream>

#include <nlohmann/json.hpp>

#include "common/flags.h"
#include "common/printable.h"
#include "common/request_flags.h"
#include "common/run.h"
#include "common/score_table.h"
#include "engine/dataset/alignment.h"
#include "engine/model/backbone_source.h"
#include "engine/model/store.h"
#include "engine/smoke_test.h"
#include "starter/starter.h"
#include "trainer/check/check.h"
#include "trainer/publish/guard.h"
#include "trainer/train.h"

namespace fathom {
namespace {

struct Flags {
  fs::path store;
  std::string backbone;
  fs::path adapters;
  CameraFlags camera;
  fs::path validation;
  std::optional<double> validation_units_per_metre;
  bool force = false;
  bool no_cache = false;
  bool check = false;
  bool overwrite = false;
  std::optional<int> keep;
};

// The starter's adapters and decoder apply if the backbone is the one that they were made for.
absl::StatusOr<Foundation> OpenFoundation(const Flags& flags) {
  Adapters adapters = StarterAdapters();
  std::string own;
  if (!flags.adapters.empty()) {
    ASSIGN_OR_RETURN(own, ReadFile(flags.adapters));
    if (own.empty()) return absl::InvalidArgumentError(flags.adapters.string() + " is empty");
    adapters = {own};
  }
  Foundation foundation;
  ASSIGN_OR_RETURN(foundation.backbone, OpenBackbone(flags.backbone, adapters, ShowDownload()));
  const Backbone* backbone = foundation.backbone.get();
  if (backbone == nullptr && !own.empty())
    return absl::InvalidArgumentError("--adapters needs a backbone");
  if (backbone == nullptr || backbone->identity() == backbone->source()) return foundation;
  ASSIGN_OR_RETURN(foundation.seen, About("the adapters", ReadFingerprints(adapters.bytes)));
  if (!IsStarters(*backbone)) return foundation;
  ASSIGN_OR_RETURN(const Model starter, LoadStarter({std::string(kNoBackbone)}));
  foundation.starter = starter.parameters;
  foundation.decoder = starter.parameters->pretrained.decoder;
  return foundation;
}

absl::Status OpenFoundationIfOfUse(const Flags& flags, TrainOptions& options) {
  size_t pairs = 0;
  for (const fs::path& folder : options.ingest.datasets) {
    ASSIGN_OR_RETURN(const Dataset dataset, options.ingest.Open(folder));
    pairs += dataset.pairs.size();
  }
  if (pairs < kMinPairsToStack) return absl::OkStatus();
  ASSIGN_OR_RETURN(options.foundation, OpenFoundation(flags));
  return absl::OkStatus();
}

absl::Status ValidateAndPublish(const Model& model, const Validation& validation,
                                const Flags& flags, const Workers& workers) {
  RETURN_IF_ERROR(SmokeTest(model));
  std::cout << DescribeManifest(nlohmann::ordered_json::parse(model.manifest)) << "\n";
  if (!flags.validation.empty()) {
    ASSIGN_OR_RETURN(const Comparison comparison,
                     CompareWithCurrent(model, flags.store, validation, workers));
    if (comparison.objection && !flags.force) {
      return absl::AbortedError(absl::StrCat("not published, since ", *comparison.objection, ": ",
                                             comparison.summary, "; --force publishes it anyway"));
    }
    std::cout << comparison.summary << "\n";
  }
  ASSIGN_OR_RETURN(const int64_t version, Publish(model, flags.store));
  std::cout << "Published version " << version << " at "
            << Printable(VersionFolder(flags.store, version).string()) << "\n";
  return absl::OkStatus();
}

absl::Status TrainAndPublish(TrainOptions options, const Flags& flags) {
  // Check everything that can fail before spending minutes on training.
  RETURN_IF_ERROR(PrepareStore(flags.store));
  Validation validation{{}, flags.validation_units_per_metre, options.ingest.camera};
  if (!flags.validation.empty()) {
    ASSIGN_OR_RETURN(validation.dataset, options.ingest.Open(flags.validation, Split::kValidation));
    RETURN_IF_ERROR(About("--validate", CheckValidation(validation, options.workers)));
    if (!options.ingest.allow_misaligned) {
      RETURN_IF_ERROR(About("--validate",
                            CheckAlignment(validation.dataset, validation.depth_units_per_metre)));
    }
  }
  RETURN_IF_ERROR(OpenFoundationIfOfUse(flags, options));
  if (!flags.no_cache) options.cache = flags.store / ".cache";
  options.publish = [&](const Model& model) {
    return ValidateAndPublish(model, validation, flags, options.workers);
  };
  RETURN_IF_ERROR(Train(options).status());
  return flags.keep ? Prune(flags.store, *flags.keep) : absl::OkStatus();
}

absl::Status CheckOrTrain(TrainOptions options, const Flags& flags) {
  ASSIGN_OR_RETURN(options.ingest.camera, flags.camera.Read());
  return flags.check ? CheckDatasets(options.ingest, flags.store, flags.overwrite)
                     : TrainAndPublish(std::move(options), flags);
}

}  // namespace

int RunTrainer(int argc, char** argv) {
  TrainOptions options{.ingest = {.warn = PrintProblem}, .workers = {.show_progress = true}};
  Flags flags;
  CLI::App app("Learns a depth model from RGBD pairs, and publishes it as a new version.",
               "fathom-train");
  app.footer("Example: fathom-train recordings/hall recordings/lab --out models");
  app.add_option("DATASET", options.ingest.datasets,
                 "Folders with rgb/ and depth/ or with pairs.csv; or recordings, bags and "
                 "published data sets as they come")
      ->required();
  AddPath(app, "--out", flags.store, "The folder of model versions; required except with --check")
      ->type_name("MODELS");
  app.add_flag("--check", flags.check,
               "Show what the data sets hold, write contact-sheet.png, and do not train");
  app.callback([&] {
    if (flags.store.empty() && !flags.check) throw CLI::RequiredError("--out");
  });
  AddOverwrite(app, flags.overwrite);
  AddDepthScale(app, options.ingest.depth_units_per_metre, kDatasetScaleHelp);
  AddCamera(app, flags.camera);
  AddBackbone(app, flags.backbone, "The pretrained network for `accurate`");
  AddPath(app, "--adapters", flags.adapters,
          "Merge these into the backbone, in place of the starter's")
      ->type_name("FILE");
  app.add_flag("--strict", options.ingest.strict, "Fail if any pair is unreadable or unmatched");
  AddAllowMisaligned(app, options.ingest.allow_misaligned);
  app.add_flag("--all-frames", options.ingest.all_frames,
               "Do not thin long runs of consecutive frames");
  AddBagTopics(app, options.ingest.topics);
  app.add_flag("--afresh", options.afresh,
               "Do not go on from the last training, even if only a few pairs were added");
  app.add_flag("--no-cache", flags.no_cache, "Neither read nor write MODELS/.cache");
  app.add_option("--threads", options.workers.threads, "Default: one for each CPU")
      ->check(Between(1, 1024));
  AddPath(app, "--validate", flags.validation,
          "Do not publish a model that is clearly worse than the current one on these pairs")
      ->type_name("DATASET");
  AddDepthScale(app, flags.validation_units_per_metre,
                "As --depth-scale, for the pairs of --validate", "--validate-depth-scale");
  app.add_flag("--force", flags.force, "Publish it anyway");
  app.add_option("--keep", flags.keep, "Then delete all but this many versions")
      ->check(Between(1, 1e6));
  return RunProgram(app, argc, argv, [&] { return CheckOrTrain(options, flags); }, "FATHOM_TRAIN_");
}

}  // namespace fathom
