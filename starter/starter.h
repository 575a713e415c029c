// The model that is built into the programs, as version 0. README.md says what it holds.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/io/hub/download.h"
#include "engine/model/model.h"

namespace fathom {

struct StarterOptions {
  // This names the backbone on its hub, or is the path of its weights, or is kNoBackbone.
  std::string backbone{kDefaultBackboneName};
  DownloadProgress progress;
  // Told, in one line, why the model lacks `accurate` after all.
  std::function<void(std::string_view)> on_offline = [](std::string_view) {};
  DownloadLimits limits;
};

// A backbone that can't be downloaded is no failure: the model then serves `fast`.
absl::StatusOr<Model> LoadStarter(const StarterOptions& options = {});

}  // namespace fathom
