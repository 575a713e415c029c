#include "starter/starter.h"

#include <nlohmann/json.hpp>

#include "engine/base/embed.h"
#include "engine/model/backbone_source.h"
#include "engine/model/format.h"
#include "engine/model/parameters.h"

// NOLINTBEGIN(modernize-avoid-c-arrays,readability-identifier-naming)
FATHOM_EMBED(fathom_starter_manifest, FATHOM_STARTER "/manifest.json");
FATHOM_EMBED(fathom_starter_data, FATHOM_STARTER "/model.bin");
FATHOM_EMBED(fathom_starter_adapters, FATHOM_STARTER "/adapters.safetensors");
// NOLINTEND(modernize-avoid-c-arrays,readability-identifier-naming)

namespace fathom {
namespace {

std::string_view Manifest() { return {fathom_starter_manifest_begin, fathom_starter_manifest_end}; }

absl::StatusOr<Model> ParseStarter(std::shared_ptr<const Backbone> backbone) {
  return About("the starter model",
               ParseModel(Manifest(), {fathom_starter_data_begin, fathom_starter_data_end},
                          std::move(backbone)));
}

// Replaces all that `accurate` learned, since it belongs to another backbone.
absl::StatusOr<Model> WithHeadOf(std::shared_ptr<const Backbone> backbone) {
  ASSIGN_OR_RETURN(const Model starter, ParseStarter(nullptr));
  ModelParameters model = *starter.parameters;
  auto manifest = nlohmann::ordered_json::parse(starter.manifest);
  manifest["settings"]["backbone"] = {{"sha256", backbone->source()}};
  manifest["settings"]["zoom_response"]["accurate"] = 0;
  manifest["notes"].back() = "`accurate` is the backbone's own relative depth, and is not scored";
  Pretrained& pretrained = model.pretrained;
  pretrained.backbone = std::move(backbone);
  pretrained.decoder = {};
  pretrained.retrieval.weights = model.index.weights;
  model.stack.accurate_combiner = {};
  for (const Quality quality : kQualities) {
    pretrained.levels[static_cast<int>(quality)].gaussians.clear();
    model.CalibrationOf(Method::kAccurate, quality) = {.zoom_response = 0};
    for (auto& scores : manifest["data"][0]["cross_validation"])
      scores.erase(kCalibrationNames[CalibrationIndex(Method::kAccurate, quality)]);
  }
  return Model{std::make_shared<const ModelParameters>(std::move(model)), manifest.dump()};
}

}  // namespace

Adapters StarterAdapters() {
  return {{fathom_starter_adapters_begin, fathom_starter_adapters_end}, kDefaultBackbone.sha256};
}

bool IsStarters(const Backbone& backbone) {
  return nlohmann::json::parse(Manifest()).at("settings").at("backbone").at("identity") ==
         backbone.identity();
}

absl::StatusOr<Model> LoadStarter(const StarterOptions& options) {
  auto opened = OpenBackbone(options.backbone, StarterAdapters(), options.progress, options.limits);
  if (absl::IsUnavailable(opened.status())) {
    options.on_offline(absl::StrCat("Using `fast`: ", opened.status().message()));
    opened = nullptr;
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const Backbone> backbone, opened);
  if (backbone == nullptr || IsStarters(*backbone)) return ParseStarter(backbone);
  if (backbone->has_head()) return WithHeadOf(backbone);
  return absl::InvalidArgumentError(absl::StrCat(
      options.backbone, " is not ", kDefaultBackboneName,
      ", which the starter model learned from, and has no depth head; give it to fathom-train"));
}

}  // namespace fathom
