#include "starter/starter.h"

#include <nlohmann/json.hpp>

#include "engine/base/embed.h"
#include "engine/model/format.h"
#include "engine/model/validate.h"

// NOLINTBEGIN(modernize-avoid-c-arrays,readability-identifier-naming)
FATHOM_EMBED(fathom_starter_manifest, FATHOM_STARTER "/manifest.json");
FATHOM_EMBED(fathom_starter_data, FATHOM_STARTER "/model.bin");
// NOLINTEND(modernize-avoid-c-arrays,readability-identifier-naming)

namespace fathom {

absl::StatusOr<Model> LoadStarter(const StarterOptions& options) {
  ASSIGN_OR_RETURN(Model model,
                   About("the starter model",
                         ParseModel({fathom_starter_manifest_begin, fathom_starter_manifest_end},
                                    {fathom_starter_data_begin, fathom_starter_data_end})));
  const auto backbone = OpenBackbone(options.backbone, options.progress, options.limits);
  if (absl::IsUnavailable(backbone.status())) {
    options.on_offline(absl::StrCat("Using `fast`: ", backbone.status().message()));
    return model;
  }
  ASSIGN_OR_RETURN(model.pretrained.backbone, backbone);
  if (*backbone != nullptr &&
      (*backbone)->weights().source() != nlohmann::json::parse(model.manifest)
                                             .at("settings")
                                             .at("backbone")
                                             .at("sha256")
                                             .get<std::string>()) {
    return absl::InvalidArgumentError(absl::StrCat(options.backbone, " is not ",
                                                   kDefaultBackbone.repository,
                                                   ", which the starter model learned from"));
  }
  RETURN_IF_ERROR(Validate(model));
  return model;
}

}  // namespace fathom
