#include "starter/starter.h"

#include <nlohmann/json.hpp>

#include "engine/base/embed.h"
#include "engine/model/backbone_source.h"
#include "engine/model/format.h"

// NOLINTBEGIN(modernize-avoid-c-arrays,readability-identifier-naming)
FATHOM_EMBED(fathom_starter_manifest, FATHOM_STARTER "/manifest.json");
FATHOM_EMBED(fathom_starter_data, FATHOM_STARTER "/model.bin");
// NOLINTEND(modernize-avoid-c-arrays,readability-identifier-naming)

namespace fathom {

absl::StatusOr<Model> LoadStarter(const StarterOptions& options) {
  const std::string_view manifest(fathom_starter_manifest_begin, fathom_starter_manifest_end);
  auto opened = OpenBackbone(options.backbone, {}, options.progress, options.limits);
  if (absl::IsUnavailable(opened.status())) {
    options.on_offline(absl::StrCat("Using `fast`: ", opened.status().message()));
    opened = nullptr;
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const Backbone> backbone, opened);
  const std::string learned_from =
      nlohmann::json::parse(manifest).at("settings").at("backbone").at("sha256");
  if (backbone != nullptr && backbone->source() != learned_from) {
    return absl::InvalidArgumentError(absl::StrCat(options.backbone, " is not ",
                                                   kDefaultBackboneName,
                                                   ", which the starter model learned from"));
  }
  return About(
      "the starter model",
      ParseModel(manifest, {fathom_starter_data_begin, fathom_starter_data_end}, backbone));
}

}  // namespace fathom
