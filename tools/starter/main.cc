#include <nlohmann/json.hpp>

#include "common/flags.h"
#include "common/run.h"
#include "engine/model/backbone_source.h"
#include "engine/model/format.h"
#include "engine/model/validate.h"
#include "tools/starter/condense.h"
#include "tools/starter/general_decoder.h"
#include "tools/starter/recalibrate.h"
#include "trainer/train.h"

namespace fathom {
namespace {

constexpr double kNyuFovDegrees = 63.3;

absl::Status MakeStarter(const fs::path& nyu, const fs::path& views, const fs::path& out) {
  TrainOptions options;
  options.ingest = {
      .datasets = {nyu}, .camera = {kNyuFovDegrees}, .strict = true, .warn = PrintProblem};
  options.workers.show_progress = true;
  Foundation& foundation = options.foundation;
  foundation.frozen = true;
  ASSIGN_OR_RETURN(const std::string adapters, ReadFile(out / "adapters.safetensors"));
  ASSIGN_OR_RETURN(foundation.seen, ReadFingerprints(adapters));
  ASSIGN_OR_RETURN(foundation.backbone,
                   OpenBackbone(std::string(kDefaultBackboneName), {adapters}, ShowDownload()));
  ASSIGN_OR_RETURN(foundation.decoder,
                   FitGeneralDecoder(*foundation.backbone, views, options.workers));
  ASSIGN_OR_RETURN(const Model whole, Train(options));
  ModelParameters starter = Condense(*whole.parameters, options.workers);
  RETURN_IF_ERROR(
      Recalibrate(nyu, FindUnseen(foundation, *whole.parameters), options.workers, starter));
  starter.pretrained.backbone = nullptr;
  auto manifest = nlohmann::ordered_json::parse(whole.manifest);
  manifest["data"][0]["name"] = "NYU Depth V2";
  manifest["settings"]["backbone"].erase("moved_from_starter");
  manifest["clusters"] = starter.index.SceneCount();
  manifest["notes"] = {
      "this is the starter model, learned from NYU Depth V2 (Silberman, Hoiem, Kohli and Fergus, "
      "2012)",
      "it keeps clusters' averages in place of the pairs, so it knows no place, and the scores "
      "above are those from before averaging",
      "`accurate` is scored on the scenes that its adapters and decoder never saw"};

  RETURN_IF_ERROR(Validate(starter));
  return WriteModel({std::make_shared<const ModelParameters>(starter), manifest.dump()}, out,
                    Precision::kHalf);
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::filesystem::path nyu;
  std::filesystem::path views;
  std::filesystem::path out;
  CLI::App app("Makes the starter model.", "fathom-make-starter");
  app.add_option("NYU", nyu, "NYU Depth V2's training split, as a data set")->required();
  app.add_option("VIEWS", views, "The data set that tools/adapters writes")->required();
  app.add_option("--out", out, "The folder to write, which holds adapters.safetensors")->required();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::MakeStarter(nyu, views, out); });
}
