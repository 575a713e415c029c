#include <nlohmann/json.hpp>

#include "common/flags.h"
#include "common/run.h"
#include "engine/model/backbone_source.h"
#include "engine/model/format.h"
#include "engine/model/validate.h"
#include "tools/starter/condense.h"
#include "tools/starter/outdoors.h"
#include "trainer/train.h"

namespace fathom {
namespace {

constexpr double kNyuFovDegrees = 63.3;
constexpr int kOutdoorScenes = 300;

absl::Status MakeStarter(const fs::path& nyu, const fs::path& out) {
  TrainOptions options{.ingest = {.datasets = {nyu},
                                  .fov_degrees = kNyuFovDegrees,
                                  .strict = true,
                                  .warn = PrintProblem},
                       .auxiliary = {kOutdoorScenes, RenderOutdoors},
                       .workers = {.show_progress = true}};
  ASSIGN_OR_RETURN(options.backbone,
                   OpenBackbone(std::string(kDefaultBackbone.repository), {}, ShowDownload()));
  ASSIGN_OR_RETURN(const Model whole, Train(options));
  const ModelParameters starter = Condense(*whole.parameters, options.workers);
  auto manifest = nlohmann::ordered_json::parse(whole.manifest);
  manifest["data"][0]["name"] = "NYU Depth V2";
  manifest["clusters"] = starter.index.SceneCount();
  manifest["notes"] = {
      "this is the starter model, learned from NYU Depth V2 (Silberman, Hoiem, Kohli and Fergus, "
      "2012)",
      "it keeps clusters' averages in place of the pairs, so it knows no place, and the scores "
      "above are those from before averaging"};

  RETURN_IF_ERROR(Validate(starter));
  RETURN_IF_ERROR(CreateFolders(out));
  return WriteModel({std::make_shared<const ModelParameters>(starter), manifest.dump()}, out,
                    Precision::kHalf);
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  std::filesystem::path nyu;
  std::filesystem::path out;
  CLI::App app("Makes the starter model.", "fathom-make-starter");
  app.add_option("NYU", nyu, "NYU Depth V2's training split, as a data set")->required();
  app.add_option("--out", out, "The folder to write")->required();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::MakeStarter(nyu, out); });
}
